# shellcheck shell=sh
# Prints "zonedeck-copy KIND BYTES", then $1 as a tar stream. It takes a folder only if $2 is true.
cd || exit
refuse() { printf '%s %s\n' "${1#./}" "$2" >&2; exit 64; }
if [ -d "$1" ]; then
	[ "$2" = true ] || refuse "$1" "is a folder; copy it with -r"
	cd "$1" || exit
	bytes=$(find . -type f -exec ls -ilnq {} + | awk '!seen[$1]++ { sum += $6 } END { printf "%.0f", sum }')
	printf '\nzonedeck-copy folder %s\n' "$bytes"
	exec tar -cf - .
fi
[ -e "$1" ] || refuse "$1" "does not exist"
[ -f "$1" ] || refuse "$1" "is not a file or a folder"
bytes=$(wc -c <"$1") || exit
printf '\nzonedeck-copy file %s\n' "$bytes"
cd "${1%/*}/" || exit
# Given a name as an argument, GNU tar would read backslashes in it as escapes.
printf './%s\0' "${1##*/}" | tar -chf - --null -T -
