# yaml-language-server: $schema=fleetgate.schema.json
# A starting point for real clusters. docs/configuration.md describes every key.
version: 1
stateDir: state
admission:
  host: 0.0.0.0
  port: 8443
  url: https://fleetgate.example.com:8443 # As the clusters' API servers reach it.
admin: {host: 127.0.0.1, port: 8080} # Beyond loopback, it needs a tokenFile.
audit: {interval: 10m}

clusters:
  - name: prod-eu
    labels: {env: prod}
    kubeconfig: prod-eu.kubeconfig
    # A managed cluster cannot send a token: give it a pathSecretFile.
    auth: {tokenFile: prod-eu.token}
    observe: true # A first trial: log and count, but never deny. Remove it to enforce.
    # register: true # Keeps the webhook configurations in step with the policies.

# Clusters that come and go by themselves:
# clusterSources:
#   - argoCd: {kubeconfig: hub.kubeconfig, namespace: argocd}
#     auth: {pathSecretKeyFile: callers.token}
#     defaults: {observe: true, register: true}

policySets:
  - name: baseline
    path: policies/pod-security-baseline
