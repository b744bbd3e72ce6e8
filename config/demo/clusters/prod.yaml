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
---
# Older than the policy, so only an audit finds it.
apiVersion: v1
kind: Pod
metadata:
  name: legacy-cache
  namespace: shop
spec:
  containers:
    - {name: cache, image: docker.io/library/memcached:1.6}
