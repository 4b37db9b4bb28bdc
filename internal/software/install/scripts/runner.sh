#!/bin/bash
# The systemd unit. It goes through the bundle's steps, and after a reboot goes on where it was.
set -euo pipefail
# shellcheck source=lib/state.sh
. "${0%/*}/lib/state.sh"
[[ -e $RUN/pending ]] || exit 0
exec </dev/null >>"$LOG" 2>&1

most_starts=4
told_to_end=
trap 'told_to_end=yes' TERM

# end_run STATE PART [DETAIL]
end_run() {
  mark "$@"
  rm -f "$RUN/pending" "$JOIN"
  sync "$RUN"
  exit 0
}

# leave_if_ending exits if zonedeck stopped the run, or the machine is going down.
leave_if_ending() {
  [[ -e $RUN/pending ]] || exit 0
  if [[ -n $told_to_end ]] || shutting_down; then
    mark rebooting "$part"
    exit 0
  fi
}

# perform ACTION runs the step under its limit, and sets status and reason.
perform() {
  local allowed began=$SECONDS
  allowed=$(limit "$seconds")
  rm -f "$RUN/reason"
  timeout --kill-after 10 "$allowed" bash "$BUNDLE/step.sh" "$number" "$1" &
  local child=$!
  status=0
  [[ -n $told_to_end ]] || wait "$child" || status=$?
  if [[ -n $told_to_end ]]; then
    # A script whose last line is a reboot gets a moment to end well, so that it does not run twice.
    for _ in {1..30}; do
      if [[ -e $RUN/pending ]] && kill -0 "$child" 2>/dev/null; then sleep 0.1; fi
    done
    kill "$child" 2>/dev/null || true
    status=0
    wait "$child" || status=$?
  fi
  reason="it exited with $status"
  if [[ -s $RUN/reason ]]; then reason=$(<"$RUN/reason"); fi
  if ((status != 0 && SECONDS - began >= allowed)); then reason="it took longer than its limit of $allowed seconds"; fi
}

reboot_machine() {
  remember "$RUN/rebooting" "$(boot_id)"
  mark rebooting "$part"
  systemctl reboot || end_run failed "$part" "the machine would not reboot"
  exit 0
}

# still_good tells whether an earlier run did this very step, and its check still passes.
still_good() {
  holds "$STATE/done/$part" "$digest" || return 1
  [[ $kind != script ]] || return 0
  mark checking "$part"
  perform check
  leave_if_ending
  ((status == 0))
}

install_step() {
  local starts=0
  if [[ -s $RUN/starts-$number ]]; then starts=$(<"$RUN/starts-$number"); fi
  ((starts < most_starts)) || end_run failed "$part" "it was cut short $starts times, by reboots or crashes"
  remember "$RUN/starts-$number" $((starts + 1))
  rm -f "$STATE/done/$part"
  mark installing "$part"
  perform install
  if ((status == 0)); then
    sync --file-system "$STATE" # so that a power cut cannot keep the note and lose the work
    remember "$STATE/done/$part" "$digest"
    mark 'done' "$part"
    return
  fi
  leave_if_ending
  if ((status == WANTS_REBOOT)) && [[ $kind != script ]]; then reboot_machine; fi
  [[ $on_error == continue ]] || end_run failed "$part" "$reason"
  mark ignored "$part" "$reason"
}

mapfile -t steps <"$BUNDLE/steps.list"
for step in "${steps[@]}"; do
  read -r number part kind digest seconds on_error <<<"$step"
  [[ ! -e $RUN/passed-$number ]] || continue
  if [[ $kind == cloud-init ]]; then # at every boot
    mark booting -
    perform install
    leave_if_ending
    ((status == 0)) || end_run failed - "cloud-init did not finish: $reason"
    continue
  fi
  if still_good; then mark kept "$part"; else install_step; fi
  remember "$RUN/passed-$number" yes
  leave_if_ending
done
end_run finished -
