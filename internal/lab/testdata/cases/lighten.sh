#!/bin/bash
# Has kubeadm make a control plane that an emulator can carry: no probes, which would kill what is only slow,
# no elections, and only the controllers that a new cluster needs.
set -eu

# patch COMPONENT FLAG...
patch() {
	local container=/spec/containers/0 flag
	{
		echo "- {op: add, path: $container/livenessProbe, value: null}"
		echo "- {op: add, path: $container/readinessProbe, value: null}"
		echo "- {op: add, path: $container/startupProbe, value: null}"
		for flag in "${@:2}"; do
			echo "- {op: add, path: $container/command/-, value: '$flag'}"
		done
	} | sudo install -D /dev/stdin "/etc/kubernetes/patches/$1+json.yaml"
}

controllers=bootstrapsigner,clusterrole-aggregation,csrapproving,csrsigning,daemonset,deployment,endpointslice
controllers+=,nodeipam,nodelifecycle,replicaset,root-ca-cert-publisher,serviceaccount,serviceaccount-token
patch etcd
patch kube-apiserver --enable-priority-and-fairness=false --request-timeout=5m \
	--etcd-healthcheck-timeout=1m --etcd-readycheck-timeout=1m
patch kube-controller-manager --leader-elect=false --node-monitor-grace-period=10m --controllers=$controllers
patch kube-scheduler --leader-elect=false
