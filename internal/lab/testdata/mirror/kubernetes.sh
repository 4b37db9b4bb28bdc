# shellcheck shell=bash disable=SC2154 # mirror.sh sets the variables
# dl.k8s.io with conda-forge's builds, and the releases on GitHub that a node needs.
version=1.34.3
micromamba create -y -q -p "$PWD/conda" -c conda-forge kubernetes-{server,node,client}=$version coredns=1.8.4

put "$www/kubernetes/release/stable-${version%.*}.txt" <<<"v$version"
for program in kubeadm kubelet kubectl; do
	file=$www/kubernetes/release/v$version/bin/linux/amd64/$program
	put "$file" <"conda/bin/$program"
	sha256sum <"$file" | head -c 64 >"$file.sha256"
done

# release PROJECT TAG FILE publishes stdin.
release() { put "$www/github/$1/releases/download/$2/$3"; }

unpack cni containernetworking-plugins
tar -C cni/usr/lib/cni -cz ./bridge ./host-local ./loopback ./portmap |
	release containernetworking/plugins v1.9.1 cni-plugins-linux-amd64-v1.9.1.tgz

# Neither Debian nor conda-forge has crictl. zonedeck only installs it, for the user.
put crictl 755 <<<'#!/bin/false'
tar -cz crictl | release kubernetes-sigs/cri-tools "v${version%.*}.0" "crictl-v${version%.*}.0-linux-amd64.tar.gz"

release flannel-io/flannel v0.28.9 kube-flannel.yml <"$here/mirror/network.yaml"
