policy: ingress_unique_ingress_host
stored: true
object: &own {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}, spec: {rules: [{host: a}]}}
cases:
  - {name: a stored Ingress does not conflict with itself, state: [*own], expect: {}}
  - name: nor is it named among those that hold its host
    state: [*own, {<<: *own, metadata: {name: web, namespace: lab}}]
    expect:
      denied:
        - 'Ingress web had violation: Requires Unique Ingress Host: Ingress Host should not point to multiple namespaces. Host already in::  lab'
---
policy: invalid_pod_disruption_budget
stored: true
object: &budget {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web, namespace: shop}, spec: {minAvailable: 1, selector: {}}}
cases:
  - name: a stored budget does not conflict with itself
    state: [*budget, {apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: shop}, spec: {replicas: 2}}]
    expect: {}
---
file: |
  policies: [{name: pod_no_host_pid, enabled: True}]
  ---
  [{exempt_policies: ['*'], namespace: shop, resource_name: agent}]
pod: {hostPID: true}
stored: true
cases:
  - name: a stored Pod goes by its controller's name
    object: {metadata: {name: x-b2c4d, namespace: shop, ownerReferences: [{name: agent, controller: true}]}}
    expect: {validate: [exempted pod_no_host_pid]}
  - name: or by its label, if its own name was generated
    object: {metadata: {name: x-b2c4d, generateName: x-, namespace: shop, labels: {name: agent}}}
    expect: {validate: [exempted pod_no_host_pid]}
  - name: and never by a generated name
    object: {metadata: {name: agent-b2c4d, generateName: agent-, namespace: shop, labels: {name: x}}}
    expect: {denied: ['Pod x had violation: No Host PID: Using the host PID namespace is forbidden']}
