# This cluster has no namespace "shop".
apiVersion: v1
kind: Namespace
metadata:
  name: kiosk
---
# The snapshot lacks this object's namespace, so the audit is incomplete.
apiVersion: apps/v1
kind: Deployment
metadata: {name: sync, namespace: depot, labels: {team: stores}}
spec:
  template:
    spec:
      containers:
        - {name: sync, image: registry.example.com/sync:1.3}
