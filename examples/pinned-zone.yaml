# A pin never moves: if the zone is full, the create fails rather than go elsewhere.
apiVersion: zonedeck/v1
kind: Environment
name: pinned-zone
region: us-west-2
placement:
  zones: [us-west-2b] # an ID, such as usw2-az1, is the same place in every account
pools:
  - instanceTypes: [g5g.xlarge]
