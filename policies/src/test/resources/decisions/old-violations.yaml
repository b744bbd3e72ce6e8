noNewViolations: true
policies:
  - name: p
    policy:
      validations:
        - {expression: "!has(object.spec.a)", message: has a}
        - {expression: "!has(object.spec.b)", message: has b}
shows:
  - &waived ["Validation failed for ValidatingAdmissionPolicy 'p' with binding 'p-b': has a (allowed, since the object already had this violation)"]
  - &denied {code: 422, message: "ValidatingAdmissionPolicy 'p' with binding 'p-b' denied request: has a"}
request: {operation: UPDATE, oldObject: {spec: {a: 1}}, object: {spec: {a: 1, c: 1}}}
cases:
  - {name: an old violation is a warning, expect: {warnings: *waived}}
  - {name: unless the set does not choose so, noNewViolations: false, expect: *denied}
  - {name: a new one is denied, request: {operation: UPDATE, oldObject: {spec: {}}, object: {spec: {a: 1}}}, expect: *denied}
  - {name: so is a creation, request: {object: {spec: {a: 1}}}, expect: *denied}
  - name: a new one does not hide behind an old one
    request: {operation: UPDATE, oldObject: {spec: {a: 1}}, object: {spec: {a: 1, b: 1}}}
    expect: {code: 422, message: "ValidatingAdmissionPolicy 'p' with binding 'p-b' denied request: has b", warnings: *waived}
  - name: a policy that passes an unchanged update is asked about the creation
    policies:
      - name: p
        policy:
          matchConditions: [{name: changed, expression: object != oldObject}]
          validations: [{expression: "!has(object.spec.a)", message: has a}]
    expect: {warnings: *waived}
  - name: a rule on the change itself still denies
    policies: [{name: p, policy: {validations: [{expression: "oldObject == null || object.spec == oldObject.spec", message: has a}]}}]
    expect: *denied
  - name: a second offender with the same message is new
    policies:
      - name: p
        policy: {validations: [{expression: "!has(object.spec.a)", message: has a}, {expression: "!has(object.spec.c)", message: has a}]}
    expect: {<<: *denied, warnings: *waived}
  - name: an old error does not cover a change to the spec
    policies: &failing [{name: p, policy: {validations: [{expression: "object.nothing == 1"}]}}]
    expect:
      code: 422
      message: "ValidatingAdmissionPolicy 'p' with binding 'p-b' denied request: expression 'object.nothing == 1' resulted in error: no such key: nothing"
  - name: but it does not trap a finalizer
    policies: *failing
    request: {operation: UPDATE, oldObject: {metadata: {finalizers: [a]}, spec: {}}, object: {metadata: {}, spec: {}}}
    expect:
      warnings:
        - >-
          Validation failed for ValidatingAdmissionPolicy 'p' with binding 'p-b': expression 'object.nothing == 1'
          resulted in error: no such key: nothing (allowed, since the object already had this violation)
---
noNewViolations: true
setObjects: [{policy_config: {}, policies: [{name: pod_no_host_pid, enabled: true}, {name: pod_no_root_user}, {name: pod_immutable_reference}, {name: pod_trusted_repository}]}]
cases:
  - name: losing its owner does not make a Pod's violation new
    request:
      operation: UPDATE
      oldObject: {metadata: {name: web, ownerReferences: [{name: owner, controller: true}]}, spec: &spec {hostPID: true, containers: []}}
      object: {metadata: {name: web}, spec: *spec}
    expect:
      warnings:
        - "Pod web had violation: No Host PID: Using the host PID namespace is forbidden (allowed, since the object already had this violation)"
