#!/bin/bash
# What zonedeck runs over ssh, as root: control.sh VERB [ARGUMENT...].
# Every answer starts with a greeting, so that silence is never taken for one.
set -euo pipefail
here=${0%/*}
# shellcheck source=lib/state.sh
. "$here/lib/state.sh"
unit=zonedeck-install.service
admin=$ROOT/etc/kubernetes/admin.conf

greet() { echo "zonedeck-install 1 $*"; }
runner() { systemctl show --property MainPID --value "$unit"; }

halt_runner() {
  rm -f "$RUN/pending" "$JOIN"
  if [[ $(runner) != 0 ]]; then
    systemctl stop "$unit"
    mark stopped -
  fi
}

install_unit() {
  local file=$ROOT/etc/systemd/system/$unit
  if [[ ! -e $file ]] || ! holds "$file" "$(<"$BUNDLE/$unit")"; then
    install -D -m 644 "$BUNDLE/$unit" "$file"
    systemctl --quiet enable "$unit"
  fi
  # After an upgrade of libc, by the system or by a script, needrestart would restart the unit in mid-step.
  if [[ -d $ROOT/etc/needrestart/conf.d ]]; then
    echo "\$nrconf{override_rc}{qr(^zonedeck-install)} = 0;" >"$ROOT/etc/needrestart/conf.d/zonedeck.conf"
  fi
}

# new_run ID DIGEST puts the bundle that this script came in, in place of the last.
new_run() {
  if [[ -e $RUN/id ]]; then halt_runner; fi
  rm -rf "$RUN" "$BUNDLE"
  mv "$here" "$BUNDLE"
  install -d -m 700 "$RUN" "$STATE/done"
  (umask 077 && : >>"$LOG")
  stat -c %s "$LOG" >"$RUN/offset"
  echo "${SUDO_USER:-root}" >"$RUN/login"
  echo "$2" >"$RUN/digest"
  install_unit
  touch "$RUN/pending"
  echo "$1" >"$RUN/id"
}

# stream OFFSET prints the log from there for as long as the runner lives.
stream() {
  local pid
  pid=$(runner)
  if [[ $pid == 0 ]]; then exec tail -c "+$(($1 + 1))" "$LOG"; fi
  exec tail -c "+$(($1 + 1))" --follow --pid "$pid" --sleep-interval 0.1 "$LOG"
}

# attach OFFSET wakes the runner if it has work left, and follows it.
attach() {
  local size
  size=$(stat -c %s "$LOG")
  local from=$(($1 < size ? $1 : size))
  greet "$(<"$RUN/id")" "$from"
  if [[ -e $RUN/pending ]] && ! holds "$RUN/rebooting" "$(boot_id)"; then
    systemctl start "$unit" || shutting_down
  fi
  stream "$from"
}

# start ID DIGEST PATIENCE OFFSET begins a run, unless it has begun or the same work is under way.
start() {
  exec 9>"$STATE/lock"
  flock --wait $((120 * $3 / 100 + 1)) 9
  if holds "$RUN/id" "$1" || { [[ -e $RUN/id && -e $RUN/pending ]] && holds "$RUN/digest" "$2"; }; then
    rm -rf "$here"
  else
    new_run "$1" "$2"
  fi
  echo "$3" >"$RUN/patience.new"
  mv "$RUN/patience.new" "$RUN/patience"
  sync --file-system "$STATE"
  exec 9>&-
  local began
  began=$(<"$RUN/offset")
  attach $(($4 < began ? $4 : began))
}

# log OFFSET [follow]
log() {
  greet
  if [[ ${2:-} == follow ]]; then stream "$1"; fi
  tail -c "+$(($1 + 1))" "$LOG"
}

# join takes a worker's configuration from stdin. Its last line shows that all of it came.
join() {
  umask 077
  mkdir -p "${JOIN%/*}"
  cat >"$JOIN.$$"
  if [[ $(tail -n 1 "$JOIN.$$") == '# end' && -e $RUN/pending ]]; then mv "$JOIN.$$" "$JOIN"; fi
  rm -f "$JOIN.$$"
  greet
}

kube() { kubectl --kubeconfig "$admin" --request-timeout "$(limit 30)s" "$@"; }

# admit SELECTOR TTL removes the Nodes of machines that were replaced, and prints a fresh join command.
admit() {
  kube delete node --selector "$1" >&2
  greet
  kubeadm token create --kubeconfig "$admin" --ttl "$2" --print-join-command
}

verb=$1
shift
case $verb in
  start) start "$@" ;;
  attach) attach "$@" ;;
  log) log "$@" ;;
  join) join ;;
  admit) admit "$@" ;;
  stop)
    halt_runner
    greet
    ;;
  label)
    kube label node --overwrite "$@" >&2
    greet
    ;;
  forget)
    kube delete node --ignore-not-found "$@" >&2
    greet
    ;;
  kubeconfig)
    greet
    cat "$admin"
    ;;
  *)
    echo "control.sh: unknown verb $verb" >&2
    exit 2
    ;;
esac
