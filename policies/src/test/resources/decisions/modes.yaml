policies:
  - name: b-second
    policy: {validations: [{expression: "false", message: two}]}
  - name: a-first
    policy: {validations: [{expression: "false", message: one, reason: Forbidden}, {expression: "false", message: hidden}]}
cases:
  - name: one line for each binding, in order, with the code of the first
    expect:
      code: 403
      message: |-
        ValidatingAdmissionPolicy 'a-first' with binding 'a-first-b' denied request: one
        ValidatingAdmissionPolicy 'b-second' with binding 'b-second-b' denied request: two
  - name: warn turns denials into warnings
    mode: warn
    expect:
      warnings:
        - "Validation failed for ValidatingAdmissionPolicy 'a-first' with binding 'a-first-b': one"
        - "Validation failed for ValidatingAdmissionPolicy 'b-second' with binding 'b-second-b': two"
  - {name: shadow only records, mode: shadow, expect: {recorded: [shadow, shadow]}}
  - {name: observe only records, observe: true, expect: {recorded: [deny, deny]}}
  - {name: observe does not warn either, observe: true, mode: warn, expect: {recorded: [warn, warn]}}
  - {name: a tenant's set leaves other namespaces alone, namespaces: [team-*], expect: {}}
  - {name: and cluster-scoped objects, namespaces: ['*'], request: {namespace: ''}, expect: {}}
  - {name: validators do not run on the mutating route, route: mutate, expect: {}}
---
served: {v1 ConfigMap: Namespaced}
unavailable: [ConfigMap "]
policies:
  - name: p
    policy: &withParam {failurePolicy: Ignore, paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "true"}]}
    binding: {paramRef: {name: limits, parameterNotFoundAction: Allow}}
cases:
  - name: an unavailable param is neither missing nor an error that the policy may ignore
    expect: {code: 503, message: 'ConfigMap "shop/limits" of cluster "one" is unavailable: timed out', recorded: [undetermined]}
  - {name: it blocks nothing in warn mode, mode: warn, expect: {recorded: [undetermined]}}
  - {name: nor in shadow mode, mode: shadow, expect: {recorded: [undetermined]}}
  - name: nor through a binding that only warns
    policies: [{name: p, policy: *withParam, binding: {validationActions: [Warn], paramRef: {name: limits}}}]
    expect: {recorded: [undetermined]}
