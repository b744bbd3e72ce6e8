served: {autoscaling/v2 HorizontalPodAutoscaler: Namespaced, events.k8s.io/v1 Event: Namespaced}
shows:
  - &seen [{key: seen, valueExpression: "'it'"}]
  - &v2 {apiGroups: [autoscaling], apiVersions: [v2], operations: [CREATE], resources: [horizontalpodautoscalers]}
request:
  kind: {group: autoscaling, version: v1, kind: HorizontalPodAutoscaler}
  resource: {group: autoscaling, version: v1, resource: horizontalpodautoscalers}
cases:
  - name: another served version is equivalent
    policies: &equivalent [{name: p, policy: {auditAnnotations: *seen, matchConstraints: {resourceRules: [*v2]}}}]
    expect: {p_seen: it}
  - {name: one that is not served is not, served: {}, policies: *equivalent, expect: {}}
  - name: Exact takes only the listed version
    policies: [{name: p, policy: {auditAnnotations: *seen, matchConstraints: {matchPolicy: Exact, resourceRules: [*v2]}}}]
    expect: {}
  - name: the two groups of events are equivalent
    request: {kind: {version: v1, kind: Event}, resource: {version: v1, resource: events}}
    policies:
      - name: p
        policy:
          auditAnnotations: *seen
          matchConstraints: {resourceRules: [{apiGroups: [events.k8s.io], apiVersions: ['*'], operations: ['*'], resources: [events]}]}
    expect: {p_seen: it}
---
policies:
  - name: p
    policy:
      auditAnnotations: [{key: seen, valueExpression: "'it'"}]
      matchConstraints:
        resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*', pods/exec]}]
        excludeResourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [pods], resourceNames: [spared]}]
    binding: {matchResources: {namespaceSelector: {matchLabels: {env: prod}}}}
state: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}}}]
cases:
  - {name: the namespace's labels select, expect: {p_seen: it}}
  - {name: other labels do not, state: [], expect: {}}
  - {name: an excluded name, request: {name: spared}, expect: {}}
  - {name: a listed subresource, request: {subResource: exec, operation: CONNECT}, expect: {p_seen: it}}
  - {name: a star covers no subresource, request: {subResource: status}, expect: {}}
  - {name: a cluster-scoped object passes the selector, request: {namespace: ''}, expect: {p_seen: it}}
  - name: a new Namespace is selected by its own labels
    request: {namespace: c, resource: &namespaces {version: v1, resource: namespaces}, object: &prod {metadata: {labels: {env: prod}}}}
    expect: {p_seen: it}
  - name: a deleted one by those it had
    request: {namespace: c, resource: *namespaces, operation: DELETE, object: null, oldObject: *prod}
    expect: {p_seen: it}
  - name: token reviews reach no policy
    request: {namespace: '', resource: {group: authentication.k8s.io, version: v1, resource: tokenreviews}}
    expect: {}
