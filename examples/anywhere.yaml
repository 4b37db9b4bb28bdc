# One 24 GB GPU, as cheaply as it can be had in the US or Europe.
apiVersion: zonedeck/v1
kind: Environment
name: anywhere
ttl: 8h
placement:
  regions: ["us-*", "eu-*"]
  prefer: price
pools:
  - where: gpu=1 gpumem=24
    capacityType: spot-first
    maxPricePerHour: 1.5
    os: gpu
