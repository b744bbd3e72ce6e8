apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  initContainers:
    - name: setup
      image: registry.example.com.example.org/setup:1
      securityContext: {privileged: true}
  containers: [{name: web, image: "registry.example.com/web:1"}]
