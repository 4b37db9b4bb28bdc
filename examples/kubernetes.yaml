# A cluster with two GPU workers, ready for pods that ask for nvidia.com/gpu.
apiVersion: zonedeck/v1
kind: Environment
name: kubernetes
region: us-west-2
ttl: 8h
pools:
  - name: control # the first pool leads
    instanceTypes: [m5.xlarge]
  - name: workers
    count: 2
    instanceTypes: [g6.xlarge, g5.xlarge]
    rootVolumeGiB: 100
    labels: {team: ml}
software:
  nvidiaDriver: {branch: 580}
  containerToolkit: true
  kubernetes: {version: "1.36"}
  scripts:
    - name: gpus
      pools: [workers]
      run: |
        nvidia-smi -L
        nvidia-ctk cdi list
