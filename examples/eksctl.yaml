# An eksctl file, read as it is. To get it back with zones that offer Trainium:
#   zonedeck export -f examples/eksctl.yaml --format eksctl
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: eksctl
  region: us-west-2
managedNodeGroups:
  - name: system
    instanceType: m5.large
  - name: training
    instanceType: trn1n.32xlarge
    desiredCapacity: 1
    privateNetworking: true
    volumeSize: 200
