served: {v1 ConfigMap: Namespaced, example.com/v1 Limit: Cluster}
state:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {use: all}}, from: shop/a}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop, labels: {use: all}}, from: shop/b}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: platform}, from: platform/a}
  - {apiVersion: example.com/v1, kind: Limit, metadata: {name: a}, from: cluster/a}
shows:
  - &configMap
    paramKind: {apiVersion: v1, kind: ConfigMap}
    auditAnnotations: &from [{key: from, valueExpression: "params == null ? 'none' : string(params.from)"}]
  - &limit {paramKind: {apiVersion: example.com/v1, kind: Limit}, auditAnnotations: *from}
cases:
  - name: by name, in the request's namespace
    policies: &byName [{name: p, policy: *configMap, binding: {paramRef: {name: a}}}]
    expect: {p_from: shop/a}
  - name: by name, in a fixed namespace
    policies: &fixed [{name: p, policy: *configMap, binding: {paramRef: {name: a, namespace: platform}}}]
    expect: {p_from: platform/a}
  - name: by selector, once for each
    policies: &bySelector [{name: p, policy: *configMap, binding: {paramRef: {selector: {matchLabels: {use: all}}}}}]
    expect: {p_from: "shop/a, shop/b"}
  - name: cluster-scoped
    policies: &clusterScoped [{name: p, policy: *limit, binding: {paramRef: {name: a}}}]
    expect: {p_from: cluster/a}
  - {name: without a paramRef, policies: [{name: p, policy: *configMap}], expect: {p_from: none}}
  - name: a kind that is not served is a missing param
    served: {}
    policies: *clusterScoped
    expect:
      code: 422
      message: >-
        ValidatingAdmissionPolicy 'p' with binding 'p-b' denied request: failed to configure binding:
        no params found for policy binding with `Deny` parameterNotFoundAction
  - name: which the binding may allow
    served: {}
    policies: [{name: p, policy: *limit, binding: {paramRef: {name: a, parameterNotFoundAction: Allow}}}]
    expect: {}
  - name: a namespace for a cluster-scoped kind
    policies: [{name: p, policy: *limit, binding: {paramRef: {name: a, namespace: shop}}}]
    expect:
      code: 422
      message: >-
        ValidatingAdmissionPolicy 'p' with binding 'p-b' denied request: failed to configure binding:
        paramRef.namespace must not be provided for a cluster-scoped `paramKind`
  - name: the set's object wins, and needs no cluster
    setObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, from: set/a}]
    unavailable: [ConfigMap]
    policies: *byName
    expect: {p_from: set/a}
  - name: a Secret in the set has the shape that a cluster gives it
    setObjects: [{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {k: v}}]
    policies:
      - name: p
        policy: {paramKind: {apiVersion: v1, kind: Secret}, validations: [{expression: "params.data.k == 'dg=='"}]}
        binding: {paramRef: {name: a}}
    expect: {}
  - name: but only in its own namespace
    setObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: other}, from: set/a}]
    policies: *byName
    expect: {p_from: shop/a}
  - name: a selector sees the set's objects in place of the cluster's
    setObjects:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, from: set/a}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {use: all}}, from: set/c}
    policies: *bySelector
    expect: {p_from: "shop/b, set/c"}
  - {name: a tenant reads its own params, namespaces: [sh*], policies: *byName, expect: {p_from: shop/a}}
  - name: and no others, which is not the same as their being absent
    namespaces: [sh*]
    policies: *fixed
    expect:
      code: 503
      message: 'ConfigMap "platform/a" of cluster "one" is unavailable: it is outside the namespaces of policy set "set"'
      recorded: [undetermined]
  - name: nor cluster-scoped ones
    namespaces: ['*']
    policies: *clusterScoped
    expect:
      code: 503
      message: 'Limit "a" of cluster "one" is unavailable: it is outside the namespaces of policy set "set"'
      recorded: [undetermined]
  - name: nor the definitions of kinds
    namespaces: ['*']
    served: {apiextensions.k8s.io/v1 CustomResourceDefinition: Cluster}
    policies:
      - name: p
        policy: {paramKind: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}, auditAnnotations: *from}
        binding: {paramRef: {name: a}}
    expect:
      code: 503
      message: 'CustomResourceDefinition "a" of cluster "one" is unavailable: it is outside the namespaces of policy set "set"'
      recorded: [undetermined]
