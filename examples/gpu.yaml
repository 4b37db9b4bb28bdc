# One GPU machine for a working day. zonedeck picks a zone that offers the type.
apiVersion: zonedeck/v1
kind: Environment
name: gpu
region: us-west-2
ttl: 8h
pools:
  - instanceTypes: [g5.xlarge]
    os: gpu # Ubuntu with the NVIDIA driver installed
    rootVolumeGiB: 150
