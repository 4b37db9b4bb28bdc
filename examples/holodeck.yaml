# A Holodeck file, read as it is. With --provision, the driver is installed too.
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
