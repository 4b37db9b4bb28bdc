# shellcheck shell=bash disable=SC2154 # mirror.sh sets the variables
# Debian's own repository: the tools that zonedeck asks it for, and stand-ins for what builds a kernel module.
mkdir -p system/partial "$www/debian"
debian apt-get install -y --download-only --no-install-recommends -o Dir::Cache::archives="$PWD/system" \
	iptables conntrack socat ethtool
for package in system/*.deb; do
	dpkg-deb --raw-extract "$package" "${package%.deb}"
	dpkg-deb -Znone --build "${package%.deb}" "$www/debian" >/dev/null
done

kernel=$(debian apt-cache depends linux-image-cloud-amd64 | awk '/Depends:/ { sub("linux-image-", "", $2); print $2 }')
put "linux-headers-$kernel/usr/lib/modules/$kernel/build/Makefile" </dev/null
deb "$www/debian" "linux-headers-$kernel" 1
deb "$www/debian" dkms 1
publish "$www/debian"
