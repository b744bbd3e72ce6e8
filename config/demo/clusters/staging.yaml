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
  allowed: registry.example.com,docker.io
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: search, namespace: shop}
spec:
  replicas: 1
  template:
    spec:
      containers:
        - {name: search, image: registry.example.com/search:0.9, resources: {limits: {memory: 1Gi}}}
