route: mutate
shows:
  - &count
    patchType: JSONPatch
    jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/runs', value: object.spec.?runs.orValue(0) + 1}]"}
  - &mark
    patchType: ApplyConfiguration
    applyConfiguration: {expression: "Object{spec: Object.spec{hostname: 'marked'}}"}
  - &broken
    patchType: JSONPatch
    jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/a', value: object.nothing}]"}
  - &seesMark
    patchType: JSONPatch
    jsonPatch: {expression: "has(object.spec.hostname) ? [JSONPatch{op: 'add', path: '/spec/saw', value: true}] : []"}
policies: [{name: p, policy: {mutations: [*mark]}}]
cases:
  - {name: a change is sent, expect: {spec: {hostname: marked}}}
  - {name: no change gives no patch, request: {object: {spec: {hostname: marked}}}, expect: {}}
  - {name: mutators do not run on the validating route, route: validate, expect: {}}
  - {name: warn does not patch, mode: warn, expect: {warnings: ['policy "p/p-b" would change /spec/hostname']}}
  - {name: nor does shadow, mode: shadow, expect: {recorded: [shadow]}}
  - {name: nor observe, observe: true, expect: {recorded: [mutate]}}
  - {name: nor a tenant elsewhere, namespaces: [other], expect: {}}
  - {name: a DELETE is left alone, request: {operation: DELETE, object: null}, expect: {}}
  - name: an object without metadata is patched
    policies: [{name: p, policy: {mutations: [*count]}}]
    request: {object: {spec: {}}}
    expect: {spec: {runs: 1}}
  - name: a later policy sees an earlier one's change
    policies: [{name: a, policy: {mutations: [*mark]}}, {name: b, policy: {mutations: [*seesMark]}}]
    expect: {spec: {hostname: marked, saw: true}}
  - name: an earlier one does not
    policies: [{name: a, policy: {mutations: [*seesMark]}}, {name: b, policy: {mutations: [*mark]}}]
    expect: {spec: {hostname: marked}}
  - name: unless it is reinvoked
    policies: [{name: a, policy: {reinvocationPolicy: IfNeeded, mutations: [*seesMark]}}, {name: b, policy: {mutations: [*mark]}}]
    expect: {spec: {hostname: marked, saw: true}}
  - name: which happens once
    policies: [{name: p, policy: {reinvocationPolicy: IfNeeded, mutations: [*count]}}]
    expect: {spec: {runs: 2}}
  - name: and not for a policy whose conditions failed at first
    policies:
      - name: a
        policy: {reinvocationPolicy: IfNeeded, matchConditions: [{name: c, expression: has(object.spec.hostname)}], mutations: [*count]}
      - {name: b, policy: {mutations: [*mark]}}
    expect: {spec: {hostname: marked}}
  - name: changes that cancel out give no patch
    policies:
      - {name: a, policy: {mutations: [*mark]}}
      - {name: b, policy: {mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'remove', path: '/spec/hostname'}]"}}]}}
    expect: {}
  - name: a failure denies, without a patch
    policies: [{name: p, policy: {mutations: [*mark, *broken]}}]
    expect:
      code: 403
      message: >-
        policy 'p' with binding 'p-b' denied request: expression
        '[JSONPatch{op: 'add', path: '/spec/a', value: object.nothing}]' resulted in error: no such key: nothing
  - name: under Ignore only the failing mutation is skipped
    policies: [{name: p, policy: {failurePolicy: Ignore, mutations: [*broken, *mark]}}]
    expect: {spec: {hostname: marked}}
---
route: mutate
request:
  kind: {group: example.com, version: v1, kind: Widget}
  resource: {group: example.com, version: v1, resource: widgets}
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {parts: [{id: a, size: 1}]}}
policies:
  - name: p
    policy:
      matchConstraints: {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration: {expression: "Object{spec: Object.spec{parts: [Object.spec.parts{id: 'b', size: 2}]}}"}
cases:
  - name: a custom resource is merged by its cluster's definition
    state:
      - apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.example.com}
        spec:
          versions:
            - name: v1
              served: true
              schema:
                openAPIV3Schema:
                  type: object
                  properties:
                    spec:
                      type: object
                      properties:
                        parts:
                          type: array
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys: [id]
                          items: {type: object, properties: {id: {type: string}, size: {type: integer}}}
    expect: {spec: {parts: [{id: a, size: 1}, {id: b, size: 2}]}}
  - name: without one it is not guessed at
    expect:
      code: 403
      message: >-
        policy 'p' with binding 'p-b' denied request: an ApplyConfiguration needs the schema of example.com/v1 Widget,
        which is neither built in nor defined by a CustomResourceDefinition
  - name: one that cannot be read is unavailable
    unavailable: [widgets]
    expect:
      code: 503
      message: 'CustomResourceDefinition "widgets.example.com" of cluster "one" is unavailable: timed out'
      recorded: [undetermined]
