# The demo fleet on fixed ports, for docker-compose.yml, which mounts this folder at /config.
version: 1
stateDir: /var/lib/fleetgate
admission: {host: 0.0.0.0, port: 8443, url: "https://localhost:8443"}
admin: {host: 0.0.0.0, port: 8080}
clusters:
  - {name: staging, snapshot: demo/clusters/staging.yaml, auth: none}
  - {name: prod, snapshot: demo/clusters/prod.yaml, auth: none}
  - {name: edge, snapshot: demo/clusters/edge.yaml, auth: none}
policySets:
  - {name: demo, path: demo/policies}
