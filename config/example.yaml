# A starting point for real clusters. docs/configuration.md describes every key.
version: 1
stateDir: state
admission:
  host: 0.0.0.0
  port: 8443
  url: https://fleetgate.example.com:8443
admin: {host: 127.0.0.1, port: 8080}
clusters:
  - name: prod-eu
    labels: {env: prod}
    kubeconfig: prod-eu.kubeconfig
    auth: {tokenFile: prod-eu.token}
    observe: true # A first trial: log and count, but never deny. Remove it to enforce.
policySets:
  - name: baseline
    path: policies/pod-security-baseline
