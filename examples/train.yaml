# An EKS cluster with two GPU nodes, which ends itself after four hours.
apiVersion: zonedeck/v1
kind: Environment
name: train
ttl: 4h
pools:
  - name: gpu
    count: 2
    instanceTypes: [g6.xlarge]
    eks:
      taints: ["nvidia.com/gpu:NoSchedule"]
  - name: system
    instanceTypes: [m7g.large]
software:
  kubernetes:
    provider: eks
    addons: [{name: metrics-server}]
