# Stands in for Flannel. A node's pods are on a bridge, numbered after the node's address, and it answers ARP for them.
apiVersion: v1
kind: Namespace
metadata: {name: kube-flannel}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: kube-flannel-ds, namespace: kube-flannel}
spec:
  selector:
    matchLabels: {app: flannel}
  template:
    metadata:
      labels: {app: flannel}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists, effect: NoSchedule}]
      volumes: [{name: cni, hostPath: {path: /etc/cni/net.d}}]
      containers:
        - name: network
          image: ghcr.io/flannel-io/busybox:1
          securityContext: {privileged: true}
          volumeMounts: [{name: cni, mountPath: /cni}]
          env:
            - {name: PODS, value: 10.244.0.0/16}
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
          command: [sh, -ec]
          args:
            - |
              ip route replace "$PODS" dev eth1
              echo 1 >/proc/sys/net/ipv4/conf/eth1/proxy_arp
              cat >/cni/new <<JSON
              {"cniVersion": "1.0.0", "name": "lab", "plugins": [{
                "type": "bridge", "isDefaultGateway": true, "hairpinMode": true,
                "ipam": {"type": "host-local", "subnet": "${PODS%.*.*}.${NODE##*.}.0/24"}}]}
              JSON
              mv /cni/new /cni/10-lab.conflist
              exec sleep inf
