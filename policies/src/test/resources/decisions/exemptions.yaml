policies: [{name: p, policy: {validations: [{expression: "false", message: refused}]}}]
state: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: a}}}]
request: {userInfo: {username: developer, groups: [team-a]}}
shows:
  - &e {apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: e}}
  - &all {policies: ['*'], reason: why, namespaces: ['*']}
  - &denied {code: 422, message: "ValidatingAdmissionPolicy 'p' with binding 'p-b' denied request: refused"}
  - &lifted
    exempted: '[{"set":"set","policy":"p/p-b","effect":"exempted","message":"refused","exemption":{"set":"set","name":"e","reason":"why"}}]'
    recorded: [exempted]
cases:
  - {name: a lifted finding stays visible, setObjects: &everything [{<<: *e, spec: *all}], expect: *lifted}
  - name: every part must hold
    setObjects:
      - <<: *e
        spec:
          reason: why
          policies: [p-b]
          clusters: ['{one,two}']
          clusterSelector: {matchLabels: {env: prod}}
          namespaces: ['sh?p']
          namespaceSelector: {matchLabels: {team: a}}
          kinds: [Pod]
          names: [w*]
          users: [developer]
          groups: [team-a]
    expect: *lifted
  - {name: another policy, setObjects: [{<<: *e, spec: {<<: *all, policies: [q]}}], expect: *denied}
  - {name: another cluster, setObjects: [{<<: *e, spec: {<<: *all, clusters: [two]}}], expect: *denied}
  - {name: other cluster labels, setObjects: [{<<: *e, spec: {<<: *all, clusterSelector: {matchLabels: {env: lab}}}}], expect: *denied}
  - {name: another namespace, setObjects: [{<<: *e, spec: {<<: *all, namespaces: [sho]}}], expect: *denied}
  - {name: another kind, setObjects: [{<<: *e, spec: {<<: *all, kinds: [Job]}}], expect: *denied}
  - {name: another name, setObjects: [{<<: *e, spec: {<<: *all, names: [we]}}], expect: *denied}
  - {name: another user, setObjects: [{<<: *e, spec: {<<: *all, users: [admin]}}], expect: *denied}
  - {name: another group, setObjects: [{<<: *e, spec: {<<: *all, groups: [team-b]}}], expect: *denied}
  - name: other namespace labels
    setObjects: &notTeamA [{<<: *e, spec: {<<: *all, namespaceSelector: {matchExpressions: [{key: team, operator: NotIn, values: [a]}]}}}]
    expect: *denied
  - {name: a namespace selector covers no cluster-scoped object, setObjects: *notTeamA, request: {namespace: ''}, expect: *denied}
  - {name: it ends at its expiry, setObjects: [{<<: *e, spec: {<<: *all, expires: 2030-01-01}}], expect: *denied}
  - name: and holds until then
    setObjects: [{<<: *e, spec: {<<: *all, owner: team-a, expires: "2030-01-01T01:00:01+01:00"}}]
    expect:
      exempted: >-
        [{"set":"set","policy":"p/p-b","effect":"exempted","message":"refused","exemption":{"set":"set","name":"e","reason":"why","owner":"team-a","expires":"2030-01-01T00:00:01Z"}}]
      recorded: [exempted]
  - name: none opens the gate
    setObjects: *everything
    request: {namespace: c}
    expect: {code: 403, message: 'namespace "c" is unknown to cluster "one"'}
  - name: a lifted policy whose fact is unavailable blocks nothing
    setObjects: *everything
    unavailable: [authorization]
    policies: [{name: p, policy: {validations: [{expression: "authorizer.path('/').check('get').allowed()"}]}}]
    expect: {recorded: [undetermined]}
  - name: a lifted mutator changes nothing
    route: mutate
    setObjects: *everything
    policies: [{name: p, policy: {mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/a', value: 1}]"}}]}}]
    expect:
      exempted: '[{"set":"set","policy":"p/p-b","effect":"exempted","message":"changes /spec/a","exemption":{"set":"set","name":"e","reason":"why"}}]'
      recorded: [exempted]
  - name: a message about a Secret stays out of the audit log
    setObjects: *everything
    request: {resource: {version: v1, resource: secrets}}
    policies:
      - name: p
        policy:
          matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [secrets]}]}
          validations: [{expression: "false", messageExpression: "'hunter2'"}]
    expect:
      exempted: >-
        [{"set":"set","policy":"p/p-b","effect":"exempted","message":"(withheld: it may quote a Secret)","exemption":{"set":"set","name":"e","reason":"why"}}]
      recorded: [exempted]
