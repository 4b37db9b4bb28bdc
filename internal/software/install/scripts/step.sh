#!/bin/bash
# step.sh NUMBER install|check does one step. Its part defines install_part and check_part,
# and its values are shell variables, quoted by zonedeck.
set -euo pipefail
# shellcheck source=lib/state.sh
. "${0%/*}/lib/state.sh"
STEP=$BUNDLE/steps/$1
WORK=$RUN/work
rm -rf "$WORK"
mkdir "$WORK"
# shellcheck source=lib/tools.sh
. "$BUNDLE/lib/tools.sh"
# shellcheck source=lib/packages.sh
. "$BUNDLE/lib/packages.sh"
# shellcheck source=/dev/null
. "$STEP/values"
# shellcheck source=/dev/null
. "$BUNDLE/parts/$KIND.sh"

if [[ $2 == install ]]; then install_part; fi
check_part
rm -rf "$WORK"
