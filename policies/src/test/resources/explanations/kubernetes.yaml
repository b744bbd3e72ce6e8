served: {v1 ConfigMap: Namespaced}
state: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: dev}}}]
shows:
  - &refuse {validations: [{expression: "false", message: refused}]}
  - &pass {validations: [{expression: "true"}]}
  - &pods {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  - &patch {mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/x', value: 1}]"}}]}
  - &exemption {apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: e}, spec: {policies: [p], names: [web], reason: a trial, owner: ops}}
policies: [{name: p, policy: *refuse}]
cases:
  - policies: [{name: p, policy: {<<: *refuse, matchConstraints: {resourceRules: [*pods]}}}]
    request: {resource: {group: apps, version: v1, resource: deployments}}
    why: the policy's rules are for CREATE, UPDATE of pods in v1, but this is CREATE of deployments in apps/v1
  - policies: [{name: p, policy: *refuse, binding: {matchResources: {resourceRules: [{<<: *pods, operations: [DELETE]}]}}}]
    why: the binding's rules are for DELETE of pods in v1, but this is CREATE of pods in v1
  - policies: [{name: p, policy: {<<: *refuse, matchConstraints: {resourceRules: [{<<: *pods, resourceNames: [db]}]}}}]
    why: the policy's rules are for CREATE, UPDATE of pods in v1 named db, but this is CREATE of pods in v1 named web
  - policies: [{name: p, policy: {<<: *refuse, matchConstraints: {resourceRules: [{<<: *pods, scope: Cluster}]}}}]
    why: the policy's rules are for CREATE, UPDATE of pods in v1 with scope Cluster, but this is CREATE of pods in v1 with scope Namespaced
  - policies: [{name: p, policy: {<<: *refuse, matchConstraints: {resourceRules: [{<<: *pods, apiVersions: [v2]}]}}}]
    why: the policy's rules are for CREATE, UPDATE of pods in v2, but this is CREATE of pods in v1, and no listed version is served
  - policies: [{name: p, policy: {<<: *refuse, matchConstraints: {matchPolicy: Exact, resourceRules: [{<<: *pods, apiVersions: [v2]}]}}}]
    why: the policy's rules are for CREATE, UPDATE of pods in v2, but this is CREATE of pods in v1, and matchPolicy is Exact
  - policies: [{name: p, policy: *refuse, binding: {matchResources: {excludeResourceRules: [{<<: *pods, resourceNames: [web]}]}}}]
    why: the binding's excludeResourceRules cover CREATE of pods in v1 named web
  - policies: [{name: p, policy: {<<: *refuse, matchConstraints: {resourceRules: [{<<: *pods, apiGroups: ["*"], resources: ["*"]}]}}}]
    request: {namespace: "", resource: {group: authentication.k8s.io, version: v1, resource: tokenreviews}}
    why: Kubernetes shows tokenreviews.authentication.k8s.io to no admission policy
  - policies: [{name: p, policy: *refuse, binding: {matchResources: {namespaceSelector: {matchLabels: {env: prod}}}}}]
    why: the binding's namespaceSelector env=prod does not select namespace shop, which has env=dev
  - policies: [{name: p, policy: *refuse, binding: {matchResources: {objectSelector: {matchLabels: {app: a}}}}}]
    why: the binding's objectSelector app=a does not select the object, which has no label app
  - policies: [{name: p, policy: {<<: *refuse, matchConditions: [{name: always, expression: "true"}, {name: not-web, expression: "request.name != 'web'"}]}}]
    why: matchCondition not-web is false
  - policies: [{name: p, policy: {<<: *refuse, paramKind: {apiVersion: v1, kind: ConfigMap}}, binding: {paramRef: {name: limits, parameterNotFoundAction: Allow}}}]
    expect:
      outcome: not_matched
      why: "no param was found, and parameterNotFoundAction is Allow: paramRef asks for a ConfigMap named limits"
      facts: [the kind v1 ConfigMap, ConfigMap "shop/limits"]
  - {namespaces: [team-a-*], why: "the set is confined to team-a-*, but the request is in namespace shop"}
  - {route: mutate, expect: {outcome: not_run, why: it runs on the validate route}}
  - request: {namespace: gone}
    expect: {outcome: not_run, why: 'the namespace gate stopped the request: namespace "gone" is unknown to cluster "one"'}
  - {unavailable: [shop], failurePolicy: Ignore, expect: {outcome: deny, facts: null}}
  - policies: [{name: p, policy: {failurePolicy: Ignore, validations: [{expression: object.nothing == 1}]}}]
    expect: {outcome: passed, why: "an error at test.yaml:1 was passed over, since failurePolicy is Ignore"}
  - policies: [{name: p, policy: *pass}]
    setObjects: [*exemption]
    expect: {outcome: passed, exemption: {set: set, name: e, reason: a trial, owner: ops, file: test.yaml, line: 1}}
  - setObjects: [*exemption]
    expect: {outcome: exempted, findings: [{effect: exempted, message: refused, check: {file: test.yaml, line: 2}}]}
  - {route: mutate, policies: [{name: p, policy: *patch}], expect: {outcome: mutate, role: mutator, paths: [/spec/x]}}
  - {route: mutate, policies: [{name: p, policy: *patch}], request: {operation: DELETE}, why: a DELETE is never mutated}
  - {route: mutate, policies: [{name: p, policy: *patch}], request: {object: null}, why: the request has no object to change}
