# Workers with no public address, and a small public machine to reach them through.
apiVersion: zonedeck/v1
kind: Environment
name: private
region: us-west-2
network:
  cidr: 10.20.0.0/16
  nat: single # billed by the hour; none cuts the workers off from the internet
pools:
  - name: bastion
    instanceTypes: [t3.micro]
  - name: workers
    count: 2
    private: true
    instanceTypes: [m5.xlarge]
    userData: |
      #cloud-config
      packages: [htop]
