# Without the chart's filter for Nodes.
apiVersion: v1
kind: ConfigMap
metadata: {name: kyverno, namespace: kyverno}
data: {resourceFilters: "[*/*,kube-system,*] [Event,*,*]"}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: requests}
spec:
  validationFailureAction: Enforce
  rules:
    - name: exec
      match: {resources: {kinds: [Pod/exec], namespaces: [kv-shop]}}
      validate:
        message: "no {{ request.object.command[0] }} in {{ request.name }}"
        deny: {conditions: {all: [{key: sh, operator: AnyIn, value: "{{ request.object.command }}"}]}}
    - name: scale
      match: {resources: {kinds: [Deployment/scale, Widget/scale], namespaces: [kv-shop]}}
      validate: {message: at most three, pattern: {spec: {replicas: "<4"}}}
    - name: node
      match: {resources: {kinds: [Node], names: [kv-*]}}
      validate: {message: needs a zone, pattern: {metadata: {labels: {zone: "?*"}}}}
    - name: widget
      match: {resources: {kinds: [Widget], names: [bad]}}
      validate: {message: no bad widget, deny: {}}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: locked}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [configmaps], resourceNames: [kv-locked]}]
  validations:
    - expression: oldObject.data.state != 'locked' || (request.operation == 'UPDATE' && object.data.state == 'open')
      messageExpression: >-
        request.operation + ' is locked for ' + resource.List('v1', 'serviceaccounts', request.namespace).items[0].metadata.name
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: previous}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [configmaps], resourceNames: [kv-locked]}]
  mutations:
    - patchType: JSONPatch
      jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/data/previous', value: oldObject.data.state}]"}
