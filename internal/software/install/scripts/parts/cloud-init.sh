# shellcheck shell=bash
# sshd answers before cloud-init ends, and user data may still be installing packages.

result=$ROOT/run/cloud-init/result.json

install_part() {
  if [[ ! -e $result ]] && has cloud-init; then
    echo "Waiting for cloud-init"
    cloud-init status --wait >/dev/null || true
  fi
}

# A fault in the user data is the user's to judge, as it is when no software is asked for.
check_part() {
  if [[ -e $result ]] && ! grep -q '"errors": \[\]' "$result"; then
    echo "cloud-init reported errors; see /var/log/cloud-init-output.log"
  fi
}
