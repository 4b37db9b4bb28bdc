# A Holodeck file, read as it is. The plan warns that the driver is not installed.
apiVersion: holodeck.nvidia.com/v1alpha1
kind: Environment
metadata:
  name: holodeck
spec:
  provider: aws
  instance:
    region: us-west-2
    type: g4dn.xlarge
    os: ubuntu-24.04
    rootVolumeSizeGB: 100
  nvidiaDriver:
    install: true
