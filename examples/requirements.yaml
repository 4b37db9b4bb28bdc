# Say what the machine needs, in EC2's own field names, and let zonedeck find the types.
apiVersion: zonedeck/v1
kind: Environment
name: requirements
region: us-west-2
pools:
  - name: build
    architecture: arm64
    instanceRequirements:
      vCpuCount: {min: 4, max: 8}
      memoryMiB: {min: 16384}
      acceleratorCount: {max: 0}
