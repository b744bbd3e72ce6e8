apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: registries
  namespace: shop
data:
  allowed: registry.example.com
