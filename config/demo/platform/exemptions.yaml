apiVersion: fleetgate.dev/v1
kind: Exemption
metadata: {name: node-agent}
spec:
  policies: [pod_no_host_pid]
  namespaces: [monitoring]
  kinds: [DaemonSet]
  names: [node-agent]
  reason: Reads the processes of the node
  owner: observability
---
apiVersion: fleetgate.dev/v1
kind: Exemption
metadata: {name: kiosk-vendor}
spec:
  policies: [TeamLabel, memory-limits]
  clusters: [edge]
  namespaces: [kiosk]
  reason: The vendor's chart sets no labels or limits
  owner: stores
  expires: 2035-06-30
