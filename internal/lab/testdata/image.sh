#!/usr/bin/env bash
# Usage: image.sh FOLDER. Builds the guests' disk and kernel there.
# An instruction costs far more in a guest than here, so whatever is not under test is done now, or left out.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$1"

packages=(
	systemd-sysv dbus kmod iproute2 procps cloud-init openssh-server sudo curl ca-certificates
	# Libraries of what zonedeck installs.
	libseccomp2 libip4tc2 libip6tc2 libxtables12 libnftnl11 libnetfilter-conntrack3 libnfnetlink0 netbase
)
mmdebstrap --variant=apt --architectures=amd64 --include="${packages[*]}" --skip=cleanup/apt/lists \
	--aptopt='Acquire::Check-Valid-Until "false"' --dpkgopt=force-unsafe-io \
	--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
	--dpkgopt='path-exclude=/usr/share/locale/*' \
	trixie root "deb ${DEBIAN_MIRROR:-http://deb.debian.org/debian} trixie main"

# The mirror is filled from the same index, with what this system lacks.
mkdir -p apt/lists/partial
mv root/var/lib/apt/lists/*_* apt/lists
cp root/etc/apt/sources.list root/var/lib/dpkg/status apt
# shellcheck source=debian.sh
. "$here/debian.sh" "$PWD"

# Unpacked and decompressed, not installed: QEMU loads the kernel itself, and needs no initramfs.
kernel=$(debian apt-cache depends linux-image-cloud-amd64 | awk '/Depends:/ { print $2; exit }')
unpack kernel "$kernel"
start=$(LC_ALL=C grep -m 1 -obaP '\x28\xb5\x2f\xfd' kernel/boot/vmlinuz-* | cut -d : -f 1 | head -n 1)
# zstd complains of what follows the compressed kernel, so readelf judges the result.
tail -c "+$((start + 1))" kernel/boot/vmlinuz-* | zstd -dcq >vmlinux 2>/dev/null || readelf -h vmlinux >/dev/null
mv kernel/boot/config-* root/boot
mv kernel/usr/lib/modules root/usr/lib
find root/usr/lib/modules -name '*.ko.xz' -exec unxz {} +
find root/usr/lib/modules -name '*.ko' -exec strip --strip-debug --remove-section .BTF {} +
chroot root depmod "${kernel#linux-image-}"
rm -r kernel

cp -r "$here/image/." root
chroot root useradd --create-home --shell /bin/bash admin
systemctl --quiet --root root enable devices.service metadata.socket power-button.service
systemctl --quiet --root root mask getty.target apt-daily{,-upgrade}.timer dpkg-db-backup.timer fstrim.timer \
	ldconfig.service sshd-keygen.service sys-{kernel-{config,debug,tracing},fs-fuse-connections}.mount \
	systemd-{binfmt,firstboot,journal-catalog-update,journal-flush,logind,pstore,sysusers,update-done}.service \
	systemd-{machine-id-commit,network-generator,networkd,random-seed,tmpfiles-setup-dev{,-early}}.service \
	modprobe@{configfs,drm,efi_pstore,fuse}.service kmod-static-nodes.service systemd-tmpfiles-clean.timer
find root/usr/lib/systemd/system-generators -name 'systemd-*' -delete

# Nothing of this machine stays, and each guest makes its own identity.
rm -f root/etc/ssh/ssh_host_* root/etc/apt/apt.conf.d/99mmdebstrap
: >root/etc/machine-id
mkfs.ext4 -q -E lazy_itable_init=0 -d root disk.img 8G
rm -rf --one-file-system root
