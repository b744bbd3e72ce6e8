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
---
apiVersion: v1
kind: Namespace
metadata:
  name: monitoring
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout, namespace: shop, labels: {team: payments}}
spec:
  replicas: 1
  template:
    spec:
      containers:
        - {name: checkout, image: registry.example.com/checkout:4.2}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node-agent, namespace: monitoring, labels: {team: observability}}
spec:
  template:
    spec:
      hostPID: true
      containers:
        - {name: agent, image: registry.example.com/node-agent:2.0}
