apiVersion: v1
kind: ConfigMap
metadata:
  namespace: kube-system
  name: allowed-registries
data:
  # Registries, or paths in them, separated by commas or white space.
  allowed: |
    registry.example.com
    docker.io/library/busybox
