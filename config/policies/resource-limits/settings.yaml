apiVersion: v1
kind: ConfigMap
metadata:
  namespace: kube-system
  name: resource-limits
data:
  # The limits that every container needs, separated by commas or white space.
  required: cpu, memory
  # The most for one container.
  maximumCpu: "8"
  maximumMemory: 32Gi
