#!/bin/sh
# Run by zonedeck as root: gives its deadline to a machine that cannot read it from a tag.
set -eu
root='@ROOT@'
instance=$(cat "$root/var/lib/cloud/data/instance-id")
deadline="$root/var/lib/zonedeck/deadline-$instance"
mkdir -p "$root/var/lib/zonedeck"
echo '@DEADLINE@' >"$deadline.new"
sync "$deadline.new"
mv "$deadline.new" "$deadline"
echo 'the deadline is set'
