# shellcheck shell=bash disable=SC2154 # mirror.sh sets the variables
# Docker's repository: Debian's builds, in packages that are named, split and started as Docker's are.
repository=$www/docker/linux/debian
gpg --armor --export | put "$repository/gpg"
unpack built containerd runc docker.io docker-cli tini

# take PACKAGE FILE... moves some of Debian's files into a package.
take() { tar -C built -c "${@:2}" | { mkdir -p "$1" && tar -C "$1" -x; }; }

take containerd.io usr/bin/{containerd,containerd-shim-runc-v2,ctr} usr/sbin/runc \
	usr/lib/systemd/system/containerd.service
put containerd.io/etc/containerd/config.toml <<<'disabled_plugins = ["cri"]'
put containerd.io/DEBIAN/conffiles <<<'/etc/containerd/config.toml'
put containerd.io/DEBIAN/postinst 755 <<'SH'
#!/bin/sh -e
systemctl enable --now containerd
SH
deb "$repository/pool" containerd.io 1.7.24-1~debian.13~trixie libseccomp2

take docker-ce usr/sbin/{dockerd,docker-proxy} usr/bin/{docker-init,tini-static} \
	usr/lib/systemd/system/docker.{service,socket}
put docker-ce/DEBIAN/postinst 755 <<'SH'
#!/bin/sh -e
# A case that wants to cut the installation short asks for a pause here.
if [ -e /run/pause-docker ]; then
	echo 'docker-ce is half configured'
	sleep inf
fi
groupadd --force --system docker
systemctl enable --now docker.socket docker
SH
deb "$repository/pool" docker-ce 5:26.1.5-1~debian.13~trixie 'containerd.io, docker-ce-cli, iptables'

take docker-ce-cli usr/bin/docker
deb "$repository/pool" docker-ce-cli 5:26.1.5-1~debian.13~trixie
deb "$repository/pool" docker-buildx-plugin 1
deb "$repository/pool" docker-compose-plugin 1
publish "$repository" trixie stable
