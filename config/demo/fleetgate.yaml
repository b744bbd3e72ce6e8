# The fleet behind `fleetgate demo`: three snapshot clusters, served on free ports.
version: 1
admission: {port: 0}
admin: {port: 0}
clusters:
  - {name: staging, snapshot: clusters/staging.yaml, auth: none}
  - {name: prod, snapshot: clusters/prod.yaml, auth: none}
  - {name: edge, snapshot: clusters/edge.yaml, auth: none}
policySets:
  - {name: demo, path: policies}
