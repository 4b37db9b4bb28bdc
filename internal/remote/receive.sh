# shellcheck shell=sh
# Unpacks the tar stream on stdin. $1 is the target, and $2 the stream's one entry, or empty if $1 must be a folder.
cd || exit
if [ -z "$2" ] || [ -d "$1" ]; then
	mkdir -p "$1" || exit 64
	cd "$1" && exec tar -xof -
	exit
fi
parent=$(dirname "$1")
[ -d "$parent" ] || { printf 'there is no folder %s\n' "${parent#./}" >&2; exit 64; }
work=$(mktemp -d "$parent/.zonedeck-XXXXXX") || exit
trap 'rm -rf "$work"' EXIT
(cd "$work" && tar -xof -) && mv -f "$work/$2" "$1"
