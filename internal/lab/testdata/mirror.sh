#!/usr/bin/env bash
# Usage: mirror.sh FOLDER IMAGE_FOLDER. Fills the folder with www/, images/, and bin/kubectl for the host.
# Little is compressed, since a guest copies much faster than it decompresses.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
. "$here/debian.sh" "$2"
www=$1/www images=$1/images
mkdir -p "$www" "$images" "$1/bin" "$1/work"
cd "$1/work"

export GNUPGHOME
GNUPGHOME=$(mktemp -d)
trap 'gpgconf --kill all; rm -r "$GNUPGHOME"' EXIT
gpg --batch --quiet --passphrase '' --quick-generate-key 'zonedeck lab' ed25519 sign never

# put FILE [MODE] writes stdin to a file, in a folder that need not exist.
put() { install -D -m "${2:-644}" /dev/stdin "$1"; }

# deb FOLDER NAME VERSION [DEPENDS] makes a package of what is in ./NAME, if anything is.
deb() {
	put "$2/DEBIAN/control" <<-CONTROL
		Package: $2
		Version: $3
		Architecture: amd64
		Depends: ${4:-libc6}
		Maintainer: zonedeck lab
		Description: stands in for the vendor's package
	CONTROL
	mkdir -p "$1"
	dpkg-deb -Znone --build "$2" "$1" >/dev/null
}

# publish ROOT [SUITE COMPONENT] indexes and signs a repository, which is a flat one if it has no suite.
publish() (
	cd "$1"
	apt-ftparchive packages . | put "${2:+dists/$2/$3/binary-amd64/}Packages"
	cd "${2:+dists/$2/}."
	release=$(apt-ftparchive -o APT::FTPArchive::Release::Codename="${2:-}" release .)
	gpg --clearsign <<<"$release" >InRelease
)

. "$here/mirror/system.sh"
. "$here/mirror/docker.sh"
. "$here/mirror/nvidia.sh"
. "$here/mirror/kubernetes.sh"
. "$here/mirror/images.sh"
cd ..
mv work/conda/bin/kubectl bin
rm -r work
