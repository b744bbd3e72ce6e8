apiVersion: v1
kind: ConfigMap
metadata:
  namespace: kube-system
  name: required-labels
data:
  # Label keys, separated by commas or white space.
  required: |
    app.kubernetes.io/name
