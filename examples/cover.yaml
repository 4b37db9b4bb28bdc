# Scarce types that few zones offer. cover picks zones that together offer every pool.
apiVersion: zonedeck/v1
kind: Environment
name: cover
region: us-west-2
ttl: 4h
placement:
  strategy: cover
pools:
  - name: trainium
    instanceTypes: [trn1n.32xlarge]
  - name: gaudi
    instanceTypes: [dl1.24xlarge]
