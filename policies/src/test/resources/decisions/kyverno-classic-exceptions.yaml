shows:
  - &p {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}
  - &pods {any: [{resources: {kinds: [Pod]}}]}
  - &r {name: r, match: *pods, context: [{name: who, variable: {value: web}}], validate: {message: refused, deny: {}}}
  - &policy {<<: *p, spec: {emitWarning: true, rules: [*r]}}
  - &e {apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e, namespace: x}}
  - &all {exceptions: [{policyName: p, ruleNames: [r]}], match: *pods}
  - &warned {warnings: ['policy p.r: refused']}
  - &lifted
    exempted: '[{"set":"set","policy":"p/r","effect":"exempted","message":"refused","exemption":{"set":"set","name":"x/e","reason":""}}]'
    recorded: [exempted]
  - &stored {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}
cases:
  - {name: a lifted finding stays visible, setObjects: [*policy, {<<: *e, spec: *all}], expect: *lifted}
  - {name: a wildcard, setObjects: [*policy, {<<: *e, spec: {<<: *all, exceptions: [{policyName: p, ruleNames: ['*']}]}}], expect: *lifted}
  - {name: another rule, setObjects: [*policy, {<<: *e, spec: {<<: *all, exceptions: [{policyName: p, ruleNames: [autogen-r]}]}}], expect: *warned}
  - {name: another object, setObjects: [*policy, {<<: *e, spec: {<<: *all, match: {any: [{resources: {names: [db]}}]}}}], expect: *warned}
  - name: conditions see the rule's context
    setObjects: [*policy, {<<: *e, spec: {<<: *all, conditions: {all: [{key: '{{ who }}', operator: Equals, value: '{{ request.name }}'}]}}}]
    expect: *lifted
  - name: conditions that cannot be evaluated do not hold
    setObjects: [*policy, {<<: *e, spec: {<<: *all, conditions: {all: [{key: '{{ request.object.a }}', operator: NotEquals, value: b}]}}}]
    expect: *warned
  - name: an empty any asks for nothing
    setObjects: [*policy, {<<: *e, spec: {<<: *all, conditions: {any: []}}}]
    expect: *lifted
  - name: it does not lift an error in the rule's preconditions
    setObjects:
      - {<<: *p, spec: {rules: [{<<: *r, preconditions: [{key: '{{ request.object.a }}', operator: Equals, value: b}]}]}}
      - {<<: *e, spec: *all}
    expect: {recorded: [audit]}
  - name: but it lifts a failure behind them
    setObjects:
      - {<<: *p, spec: {emitWarning: true, rules: [{<<: *r, preconditions: [{key: '{{ who }}', operator: Equals, value: web}]}]}}
      - {<<: *e, spec: *all}
    expect: *lifted
  - {name: a match without filters lifts nothing, setObjects: [*policy, {<<: *e, spec: {<<: *all, match: {}}}], loadWarnings: 1, expect: *warned}
  - {name: nor does an empty list of them, setObjects: [*policy, {<<: *e, spec: {<<: *all, match: {any: []}}}], loadWarnings: 1, expect: *warned}
  - name: Pod covers ephemeral containers, as it does in the rule
    request: {operation: UPDATE, subResource: ephemeralcontainers, oldObject: {metadata: {name: web}}}
    setObjects: [*policy, {<<: *e, spec: *all}]
    expect: *lifted
  - name: it ends at its date
    setObjects: [*policy, {<<: *e, metadata: {name: e, labels: {cleanup.kyverno.io/ttl: '2030-01-01'}}, spec: *all}]
    expect: *warned
  - name: it lifts no other dialect's policy of that name
    policies: [{name: q, policy: {validations: [{expression: 'false', message: too}]}}]
    setObjects: [{<<: *e, spec: {<<: *all, exceptions: [{policyName: q, ruleNames: ['*']}]}}]
    expect: {code: 422, message: "ValidatingAdmissionPolicy 'q' with binding 'q-b' denied request: too"}
  - name: a Policy is named with its namespace
    setObjects: [{<<: *policy, kind: Policy, metadata: {name: p, namespace: shop}}, {<<: *e, spec: {<<: *all, exceptions: [{policyName: shop, ruleNames: ['*']}, {policyName: p, ruleNames: ['*']}]}}]
    expect: *warned
  - {name: an audit heeds it, stored: *stored, setObjects: [*policy, {<<: *e, spec: *all}], expect: *lifted}
  - {name: unless background is false, stored: *stored, setObjects: [*policy, {<<: *e, spec: {<<: *all, background: false}}], expect: *warned}
  - name: under applyRules One the next rule takes over
    setObjects: [{<<: *p, spec: {emitWarning: true, applyRules: One, rules: [*r, {<<: *r, name: next}]}}, {<<: *e, spec: *all}]
    expect: {<<: *lifted, warnings: ['policy p.next: refused']}
  - name: Fleetgate's own exemption names the policy
    setObjects: [*policy, {apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: e}, spec: {policies: [p], reason: why, names: [web]}}]
    expect: {recorded: [exempted], exempted: '[{"set":"set","policy":"p/r","effect":"exempted","message":"refused","exemption":{"set":"set","name":"e","reason":"why"}}]'}
  - name: it names no policy by a rule or a namespace that is called the same
    setObjects:
      - {<<: *policy, kind: Policy, metadata: {name: p, namespace: shop}}
      - {apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: e}, spec: {policies: [r, shop], reason: why, names: [web]}}
    expect: *warned
  - name: it names a whole Policy with its namespace
    setObjects:
      - {<<: *policy, kind: Policy, metadata: {name: p, namespace: shop}}
      - {apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: e}, spec: {policies: [shop/p], reason: why, names: [web]}}
    expect: {recorded: [exempted], exempted: '[{"set":"set","policy":"shop/p/r","effect":"exempted","message":"refused","exemption":{"set":"set","name":"e","reason":"why"}}]'}
