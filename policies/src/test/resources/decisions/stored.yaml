shows:
  - &always
    apiVersion: templates.gatekeeper.sh/v1
    kind: ConstraintTemplate
    metadata: {name: always}
    spec:
      crd: {spec: {names: {kind: Always}}}
      targets:
        - target: admission.k8s.gatekeeper.sh
          rego: |
            package always
            violation[{"msg": msg}] { msg := sprintf("%s by %s", [input.review.operation, input.review.userInfo.username]) }
  - &constraint {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Always, metadata: {name: c}}
  - &config {apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: config}}
  - &denied {code: 403, message: "[c] CREATE by (unknown)"}
  - &exemption {apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: e}}
  - &lab {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {team: a}}}
stored: {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}
cases:
  - {name: a stored object is judged as if it were created, setObjects: [*always, *constraint], expect: *denied}
  - name: a scoped action counts at the audit's point
    setObjects:
      - *always
      - <<: *constraint
        spec:
          enforcementAction: scoped
          scopedEnforcementActions:
            - {action: warn, enforcementPoints: [{name: audit.gatekeeper.sh}]}
            - {action: deny, enforcementPoints: [{name: validation.gatekeeper.sh}]}
    expect: {warnings: ["[c] CREATE by (unknown)"]}
  - name: of several scoped actions the gravest counts
    setObjects:
      - *always
      - <<: *constraint
        spec:
          enforcementAction: scoped
          scopedEnforcementActions:
            - {action: warn, enforcementPoints: [{name: "*"}]}
            - {action: deny, enforcementPoints: [{name: audit.gatekeeper.sh}]}
    expect: *denied
  - name: a namespace that is excluded from the audit
    setObjects: [*always, *constraint, {<<: *config, spec: {match: [{excludedNamespaces: [shop], processes: [audit]}]}}]
    expect: {}
  - name: one that is excluded from the webhook is audited
    setObjects: [*always, *constraint, {<<: *config, spec: {match: [{excludedNamespaces: [shop], processes: [webhook]}]}}]
    expect: *denied
  - name: and so is one with the ignore label
    setObjects: [*always, *constraint]
    ignoreLabelNamespaces: [shop]
    state: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {admission.gatekeeper.sh/ignore: "yes"}}}]
    expect: *denied
  - name: an exemption selects a stored Namespace by its own labels
    stored: *lab
    setObjects: &teamA [*always, *constraint, {<<: *exemption, spec: {policies: ['*'], reason: why, namespaceSelector: {matchLabels: {team: a}}}}]
    expect:
      exempted: '[{"set":"set","policy":"Always/c","effect":"exempted","message":"CREATE by (unknown)","exemption":{"set":"set","name":"e","reason":"why"}}]'
      recorded: [exempted]
  - name: but no review can pass for a stored object
    stored: null
    setObjects: *teamA
    request:
      uid: 00000000-0000-0000-0000-000000000000
      kind: {version: v1, kind: Namespace}
      resource: {version: v1, resource: namespaces}
      namespace: lab
      userInfo: {username: ann, groups: ["system:authenticated"]}
      object: *lab
    expect: {code: 403, message: "[c] CREATE by ann"}
  - name: a template that is only for DELETE finds nothing
    setObjects:
      - <<: *always
        spec:
          crd: {spec: {names: {kind: Always}}}
          targets: [{target: admission.k8s.gatekeeper.sh, operations: [DELETE], rego: "package never\nviolation[{\"msg\": \"keep it\"}] { true }"}]
      - *constraint
    expect: {}
