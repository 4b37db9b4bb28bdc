# Spot machines. The types are alternatives: each is tried in every zone before the next.
apiVersion: zonedeck/v1
kind: Environment
name: spot
region: us-west-2
ttl: 2h
tags: {team: ci}
pools:
  - name: runners
    count: 3
    capacityType: spot
    instanceTypes: [m6i.xlarge, m5.xlarge, c5.2xlarge]
