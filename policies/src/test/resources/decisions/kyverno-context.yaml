# Each rule denies, and says what it read.
shared:
  - &pods {resources: {kinds: [Pod], names: ['*']}}
  - &show {message: "read {{ v }}", deny: {conditions: {all: [{key: "{{ v }}", operator: NotEquals, value: never}]}}}
  - &entry
    apiVersion: kyverno.io/v2
    kind: GlobalContextEntry
    metadata: {name: maps}
    spec:
      kubernetesResource: {version: v1, resource: configmaps}
      projections: [{name: owners, jmesPath: "join('+', [].data.owner)"}]
served: {v1 Service: Namespaced}
state:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop}, data: {owner: ann}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: lab}, data: {owner: bob}}
cases:
  - name: an object
    setObjects: &own [{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {validationFailureAction: Enforce, rules: [{name: r, match: *pods, validate: *show,
      context: [{name: v, apiCall: {urlPath: '/api/v1/namespaces/shop/configmaps/{{ request.name }}', jmesPath: data.owner, default: nobody}}]}]}}]
    expect: {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: read ann\n"}
  - name: a default covers what is absent
    setObjects: *own
    state: []
    expect: {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: read nobody\n"}
  - name: but not what is unavailable
    setObjects: *own
    unavailable: [ConfigMap]
    expect:
      code: 503
      message: >-
        an object of kind ConfigMap of cluster "one" is unavailable: timed out
      recorded: [undetermined]
  - name: an empty list is not absent
    setObjects: &services [{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {validationFailureAction: Enforce, rules: [{name: r, match: *pods, validate: *show,
      context: [{name: v, apiCall: {urlPath: /api/v1/services, jmesPath: '[kind, to_string(length(items))] | join(`" of "`, @)', default: unserved}}]}]}}]
    expect: {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: read ServiceList of 0\n"}
  - name: a resource that is not served is
    setObjects: *services
    served: {}
    expect: {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: read unserved\n"}
  - name: a projection
    setObjects: [{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {validationFailureAction: Enforce, rules: [{name: r, match: *pods, validate: *show,
      context: [{name: v, globalReference: {name: maps.owners}}]}]}}, *entry]
    expect: {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: read ann+bob\n"}
  - name: the whole of an entry
    setObjects: [{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {validationFailureAction: Enforce, rules: [{name: r, match: *pods, validate: *show,
      context: [{name: v, globalReference: {name: maps, jmesPath: '[1].data.owner'}}]}]}}, *entry]
    expect: {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: read bob\n"}
  - name: a fleet's policy reads any namespace
    setObjects: &other [{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {validationFailureAction: Enforce, rules: [{name: r, match: *pods, validate: *show,
      context: [{name: v, apiCall: {urlPath: '/api/v1/namespaces/{{ request.object.spec.from }}/configmaps/web', jmesPath: data.owner, default: nobody}}]}]}}]
    request: {object: {metadata: {name: web}, spec: {from: lab}}}
    expect: {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: read bob\n"}
  - name: a tenant's does not
    setObjects: *other
    namespaces: [shop]
    request: {object: {metadata: {name: web}, spec: {from: lab}}}
    expect:
      code: 503
      message: >-
        an object of kind ConfigMap of cluster "one" is unavailable: it is outside the namespaces of policy set "set"
      recorded: [undetermined]
  - name: nor does a namespaced one
    setObjects: [{apiVersion: kyverno.io/v1, kind: Policy, metadata: {name: p, namespace: shop}, spec: {validationFailureAction: Enforce, rules: [{name: r, match: *pods, validate: *show,
      context: [{name: v, apiCall: {urlPath: '/api/v1/namespaces/{{ request.object.spec.from }}/configmaps/web', jmesPath: data.owner, default: nobody}}]}]}}]
    request: {object: {metadata: {name: web}, spec: {from: lab}}}
    expect: {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: 'failed to check deny conditions: failed to substitute variables in condition\n    key: failed to resolve v at path : failed to load context entry v: a namespaced\n    policy reads only inside its own namespace, \"shop\"'\n"}
