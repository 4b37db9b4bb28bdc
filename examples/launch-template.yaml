# Start from a launch template in your account. What the pool says wins over it.
apiVersion: zonedeck/v1
kind: Environment
name: launch-template
region: us-west-2
pools:
  - count: 2
    launchTemplate: {name: base} # add version: "3" for another than the default
