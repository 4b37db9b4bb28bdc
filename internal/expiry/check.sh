#!/bin/sh
set -u
root='@ROOT@'
metadata='@METADATA@'
instance=$(cat "$root/var/lib/cloud/data/instance-id") || exit 0
deadline="$root/var/lib/zonedeck/deadline-$instance"
[ -s "$deadline" ] || exit 0

# A read that fails, or gives anything but a time, changes nothing.
# The sync keeps a crash from losing an extension.
refresh() {
	token=$(curl -fsS --noproxy '*' -m 5 -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60' "$metadata/latest/api/token") &&
		tag=$(curl -fsS --noproxy '*' -m 5 -H "X-aws-ec2-metadata-token: $token" "$metadata/latest/meta-data/tags/instance/zonedeck:expires") &&
		echo "$tag" | grep -Eqx '[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]{8,}(Z|[+-][0-9:]{5})' &&
		seconds=$(date -u -d "$tag" +%s) &&
		echo "$seconds" >"$deadline.new" && sync "$deadline.new" && mv "$deadline.new" "$deadline"
}
passed() { [ "$(date -u +%s)" -ge "$(cat "$deadline")" ]; }

# Before acting on an old deadline, try hard to learn whether it was extended.
for _ in 1 2 3 4 5 6; do
	if refresh || ! passed; then break; fi
	sleep 10
done
if passed; then poweroff; fi
