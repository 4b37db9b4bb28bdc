# shellcheck shell=bash
# The names that scripts written for Holodeck count on.

if command -v apt-get >/dev/null; then
  export HOLODECK_OS_FAMILY=debian HOLODECK_PKG_MGR=apt DEBIAN_FRONTEND=noninteractive
  pkg_update() { sudo apt-get update; }
  pkg_install() { sudo env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Lock::Timeout=600 install "$@"; }
  pkg_install_version() { pkg_install "$1=$2"; }
  pkg_arch() { dpkg --print-architecture; }
else
  export HOLODECK_OS_FAMILY=rhel HOLODECK_PKG_MGR=dnf
  if [[ $(uname -r) == *.amzn* ]]; then HOLODECK_OS_FAMILY=amazon; fi
  pkg_update() { sudo dnf makecache; }
  pkg_install() { sudo dnf -y install "$@"; }
  pkg_install_version() { pkg_install "$1-$2"; }
  pkg_arch() { uname -m; }
fi
export HOLODECK_ENVIRONMENT=true

holodeck_log() { echo "$1 $2: $3"; }
holodeck_progress() { echo "$1, $2 of $3: $4"; }

holodeck_error() {
  echo "ERROR $2: ${*:3}" >&2
  exit "$1"
}

# with_retry TRIES PAUSE COMMAND...
with_retry() {
  local left=$1
  until "${@:3}"; do
    ((--left != 0)) || return 1
    sleep "$2"
  done
}

holodeck_retry() { with_retry "$1" 5 "${@:3}"; }
install_packages_with_retry() { with_retry 5 5 pkg_update && with_retry 5 5 pkg_install "$@"; }
