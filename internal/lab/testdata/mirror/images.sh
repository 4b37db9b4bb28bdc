# shellcheck shell=bash disable=SC2154 # mirror.sh sets the variables
# The registry: images with the names that kubeadm asks for, each one program on a shared layer.

# blob TYPE stores stdin under its digest, and prints its descriptor.
blob() {
	local digest
	cat >blob
	digest=sha256:$(sha256sum <blob | head -c 64)
	echo "{\"mediaType\": \"application/vnd.oci.image.$1\", \"size\": $(stat -c %s blob), \"digest\": \"$digest\"}"
	mv blob "$images/$digest"
}

# image NAME ENTRYPOINT_JSON lays what is in ./NAME, if anything is, over the shared layer.
image() {
	local layers=$shared_layer config
	[[ ! -d $1 ]] || layers+=,$(tar -C "$1" -c . | blob layer.v1.tar)
	config=$(
		blob config.v1+json <<-JSON
			{"architecture": "amd64", "os": "linux",
			 "rootfs": {"type": "layers", "diff_ids": [$(grep -o '"sha256:[^"]*"' <<<"$layers" | paste -sd,)]},
			 "config": {"Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin", "GOGC=400"], "Entrypoint": $2}}
		JSON
	)
	cat >"$images/$1.json" <<-JSON
		{"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json",
		 "config": $config, "layers": [$layers]}
	JSON
}

unpack shared libc6 busybox
rm -r shared/usr/share shared/usr/lib/*/gconv
ln -s usr/{bin,lib,lib64} shared
chroot shared /usr/bin/busybox --install -s /usr/bin
shared_layer=$(tar -C shared -c . | blob layer.v1.tar)
image busybox null
image pause '["sh", "-c", "trap exit TERM; sleep inf & wait"]'

unpack kube-proxy iptables libxtables12 libmnl0 libnftnl11
rm -r kube-proxy/usr/share
for tool in ip{,6}tables{,-save,-restore}; do
	ln -s xtables-nft-multi "kube-proxy/usr/sbin/$tool"
done
for program in kube-{apiserver,controller-manager,scheduler,proxy}; do
	put "$program/usr/local/bin/$program" 755 <"conda/bin/$program"
	image "$program" null
done

# These two are older than kubeadm expects, so each starts through a script that drops what it would not understand.
unpack server etcd-server
put etcd/usr/bin/etcd 755 <server/usr/bin/etcd
put etcd/usr/local/bin/etcd 755 <<'SH'
#!/bin/sh
exec /usr/bin/etcd $(printf '%s\n' "$@" | grep -v -e ^--feature-gates -e ^--watch-progress)
SH
image etcd null

put coredns/usr/bin/coredns 755 <conda/bin/coredns
put coredns/usr/local/bin/coredns 755 <<'SH'
#!/bin/sh
grep -v '^ *disable ' "$2" >/dev/shm/Corefile
exec /usr/bin/coredns -conf /dev/shm/Corefile
SH
image coredns '["coredns"]'
