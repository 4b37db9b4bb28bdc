// Package lab runs zonedeck against machines that boot. It has only tests, behind the build tag boot:
//
//	go test -tags boot -timeout 3h -bench . -v ./internal/lab
//
// The program talks to the simulator, and each instance that it launches there is a Debian 13 guest under QEMU, with
// that launch's user data and key. A guest has no route out. It installs from a mirror on loopback, which is laid out
// as the vendors' sites are, and holds Debian's and conda-forge's builds, or stand-ins, under the vendors' names.
//
// The host is Debian on x86_64, with micromamba and these packages:
//
//	apt-get install qemu-system-x86 qemu-utils mmdebstrap apt-utils binutils e2fsprogs gpg openssh-client socat zstd
//
// The first run builds the disk image and the mirror, which takes root, and keeps them in the folder given by -cache.
// With -hold, a case that fails leaves its guests running, and says how to reach them.
package lab
