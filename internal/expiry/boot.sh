#!/bin/sh
# Installed by zonedeck: powers this machine off at the time in its zonedeck:expires tag.
# cloud-init runs this early in every boot.
set -eu
root='@ROOT@'
mkdir -p "$root/var/lib/zonedeck" "$root/etc/systemd/system"

# The deadline is kept by instance, so an image made from this machine does not inherit it.
# cloud-init writes this file before any boot hook runs, and has deprecated $INSTANCE_ID.
instance=$(cat "$root/var/lib/cloud/data/instance-id")
deadline="$root/var/lib/zonedeck/deadline-$instance"
[ -s "$deadline" ] || echo '@DEADLINE@' >"$deadline"

cat >"$root/var/lib/zonedeck/check.sh" <<'CHECK'
@CHECK@
CHECK

cat >"$root/etc/systemd/system/zonedeck-expiry.service" <<UNIT
[Unit]
Description=Power off once the zonedeck:expires tag has passed
[Service]
Type=oneshot
ExecStart=/bin/sh $root/var/lib/zonedeck/check.sh
UNIT

cat >"$root/etc/systemd/system/zonedeck-expiry.timer" <<UNIT
[Timer]
OnBootSec=2min
OnUnitInactiveSec=1min
AccuracySec=5s
[Install]
WantedBy=timers.target
UNIT

systemctl daemon-reload
# Waiting for the timer to start would block the very boot that it waits for.
systemctl enable --now --no-block zonedeck-expiry.timer
