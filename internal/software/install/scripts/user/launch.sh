#!/bin/bash
# launch.sh FOLDER STYLE starts a user's script, in the home folder and with its variables.
cd ~ || exit
set -a
# shellcheck source=/dev/null
. "$1/variables"
set +a

if [[ $2 == holodeck ]]; then
  # shellcheck source=holodeck.sh
  . "$1/holodeck.sh"
  zonedeck_script=$1/script
  set -ex --
  # shellcheck source=/dev/null
  . "$zonedeck_script"
elif IFS= read -r -n 2 <"$1/script" && [[ $REPLY == '#!' ]]; then
  exec "$1/script"
else
  exec "$BASH" -e "$1/script"
fi
