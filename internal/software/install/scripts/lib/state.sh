# shellcheck shell=bash
# Where the installer keeps its state, and how it reports. Every other script starts with this one.

ROOT=${ZONEDECK_ROOT:-} # tests run the scripts under another root
STATE=$ROOT/var/lib/zonedeck-install
BUNDLE=$STATE/bundle
RUN=$STATE/run # one pass over the steps, however many boots it takes
LOG=$ROOT/var/log/zonedeck-install.log
# Join data holds a token, so it stays off the disk.
JOIN=$ROOT/run/zonedeck-join
export ROOT STATE BUNDLE RUN LOG JOIN

# A step exits with this to be run again after a reboot.
export WANTS_REBOOT=194

# limit SECONDS prints that limit, times the user's patience.
limit() { echo $((($1 * $(<"$RUN/patience") + 99) / 100)); }

boot_id() { echo "$(<"$ROOT/proc/sys/kernel/random/boot_id")"; }

shutting_down() { [[ $(systemctl is-system-running 2>/dev/null) == stopping ]]; }

# mark STATE PART [DETAIL] adds a line of progress to the log. The log's size orders these lines,
# and the sync keeps it from going back after a power cut.
mark() {
  printf '@@zonedeck %s %s %(%s)T %s %s %s\n' "$(<"$RUN/id")" "$(stat -c %s "$LOG")" -1 "$1" "$2" "${3:-}" >>"$LOG"
  sync "$LOG"
}

# remember FILE TEXT writes a file that must outlive a power cut.
remember() {
  echo "$2" >"$1"
  sync "$1" "${1%/*}"
}

# holds FILE TEXT tells whether the file has just that text.
holds() { [[ -f $1 && $(<"$1") == "$2" ]]; }
