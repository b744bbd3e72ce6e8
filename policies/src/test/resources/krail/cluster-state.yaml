policy: ingress_unique_ingress_host
state:
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: team}, spec: {rules: [{host: taken}]}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: lab}, spec: {rules: [{host: taken}]}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: shop}, spec: {rules: [{host: own}]}}
cases:
  - name: checks every host
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{host: free}, {host: taken}]}}
    expect:
      denied:
        - 'Ingress web had violation: Requires Unique Ingress Host: Ingress Host should not point to multiple namespaces. Host already in::  lab team'
  - name: lets a namespace share with itself
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{host: own}, {host: free}]}}
    expect: {}
  - name: shows a tenant only its own
    namespaces: [shop, team]
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{host: taken}]}}
    expect:
      denied:
        - 'Ingress web had violation: Requires Unique Ingress Host: Ingress Host should not point to multiple namespaces. Host already in::  team'
  - name: does not pass what it cannot check
    state: unavailable
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{host: free}]}}
    expect:
      unavailable: ['the inventory of networking.k8s.io/v1 Ingress of cluster "one" is unavailable: timed out']
      validate: [undetermined ingress_unique_ingress_host]
---
policy: invalid_pod_disruption_budget
state:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: shop, labels: {app: a}}, spec: {replicas: 3}}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: far, namespace: lab, labels: {app: a}}, spec: {replicas: 1}}
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: old, namespace: shop, labels: {app: a}}, spec: {replicas: 0}}
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: b, namespace: shop, labels: {app: b}}, spec: {replicas: 2}}
cases:
  - name: rounds the minimum up
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 70%, selector: {matchLabels: {app: a}}}}
    expect:
      denied:
        - 'PodDisruptionBudget web had violation: Invalid Pod Disruption Budget: Minimum available pods must be less than the target replicas - PodDisruptionBudget minAvailable: 3, target deployment/a replicas: 3'
  - name: rounds the maximum down
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 30%, selector: {matchExpressions: [{key: app, operator: NotIn, values: [a]}]}}}
    expect:
      denied:
        - 'PodDisruptionBudget web had violation: Invalid Pod Disruption Budget: Maximum unavailable pods must be greater than 1 - PodDisruptionBudget maxUnavailable: 0, target statefulset/b replicas: 2'
  - name: leaves a Pod to evict
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 2, selector: {matchLabels: {app: a}}}}
    expect: {}
  - name: allows one eviction
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: a}}}}
    expect: {}
  - name: selects nothing
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 0, selector: null}}
    expect: {}
---
policy: crd_protect
request: {operation: DELETE, namespace: ''}
state: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: lab}}]
cases:
  - name: keeps one that has objects
    object: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com, annotations: {k-rail.crd.protect: enabled}}, spec: {group: example.com, names: {kind: Widget}, versions: [{name: v0, served: false}, {name: v1, served: true}]}}
    expect:
      denied:
        - 'Widget widgets.example.com had violation: Can not delete custom resource definition (CRD) while custom resources (CRs) exist'
  - name: lets an empty one go
    state: []
    object: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com, annotations: {k-rail.crd.protect: enabled}}, spec: {group: example.com, names: {kind: Widget}, versions: [{name: v0, served: false}, {name: v1, served: true}]}}
    expect: {}
  - name: needs the mark
    object: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com, annotations: {k-rail.crd.protect: disabled}}, spec: {group: example.com, names: {kind: Widget}, versions: [{name: v0, served: false}, {name: v1, served: true}]}}
    expect: {}
  - name: judges only deletions
    request: {operation: UPDATE, namespace: ''}
    object: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com, annotations: {k-rail.crd.protect: enabled}}, spec: {group: example.com, names: {kind: Widget}, versions: [{name: v0, served: false}, {name: v1, served: true}]}}
    expect: {}
