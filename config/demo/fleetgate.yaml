# The fleet behind `fleetgate demo`: three snapshot clusters, served on free ports.
version: 1
admission: {port: 0}
admin: {port: 0}
decisions: {record: all}
clusters:
  - {name: staging, labels: {env: staging}, snapshot: clusters/staging.yaml, auth: none}
  - {name: prod, labels: {env: prod}, snapshot: clusters/prod.yaml, auth: none}
  - {name: edge, labels: {env: prod, site: store}, snapshot: clusters/edge.yaml, auth: none}
policySets:
  - {name: demo, path: policies}
  - {name: platform, path: platform}
  - {name: advice, path: advice, mode: warn}
  - {name: trial, path: trial, mode: shadow, clusterSelector: {matchLabels: {env: prod}}}
