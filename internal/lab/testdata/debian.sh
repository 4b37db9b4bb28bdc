# shellcheck shell=bash
# Usage: . debian.sh IMAGE_FOLDER. Fetches packages for the guests' system, whichever this machine runs.
debian_state=$1/apt

# debian apt-get|apt-cache ARGUMENT... sees the guests' index, and their packages as installed.
debian() {
	"$1" -qq -o Dir::State::Lists="$debian_state/lists" -o Dir::State::status="$debian_state/status" \
		-o Dir::Etc::SourceList="$debian_state/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::Cache="$debian_state" -o Dir::Cache::pkgcache=pkgcache.bin -o APT::Sandbox::User=root "${@:2}"
}

# unpack FOLDER PACKAGE... puts the packages' files in the folder.
unpack() {
	local downloads deb
	downloads=$(mktemp -d)
	(cd "$downloads" && debian apt-get download "${@:2}")
	mkdir -p "$1"
	for deb in "$downloads"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$1"
	done
	rm -r "$downloads"
}
