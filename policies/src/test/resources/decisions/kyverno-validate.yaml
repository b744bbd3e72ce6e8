# The rule is made an Audit rule that warns, so that each case shows only the rule's own text.
shows:
  - &p {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}
  - &r {name: r, match: {any: [{resources: {kinds: [Pod]}}]}}
  - &containers request.object.spec.containers
request:
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, labels: {team: a}}
    spec:
      hostPID: true
      containers: [{name: one, image: 'a:1', ports: [{containerPort: 80}]}, {name: two, image: 'b:2', tty: true, ports: [{containerPort: 81}, {containerPort: 22}]}]
cases:
  - name: a pattern that fits
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {pattern: {metadata: {labels: {team: '?*'}}}}}]}}]
    expect: {}
  - name: sections that are left empty do not count
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, mutate: {}, generate: {clone: {}, cloneList: {}}, verifyImages: [], celPreconditions: [], validate: {message: refused, deny: {}}}]}}]
    expect: {warnings: ['policy p.r: refused']}
  - name: an empty anyPattern or foreach refuses nothing
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {anyPattern: []}}, {<<: *r, name: s, validate: {foreach: []}}]}}]
    loadWarnings: 2
    expect: {}
  - name: a CEL rule runs without a message expression or an annotation that does not compile
    setObjects:
      - <<: *p
        spec:
          emitWarning: true
          rules: [{<<: *r, validate: {message: refused, cel: {expressions: [{expression: 'false', messageExpression: object.kind}], auditAnnotations: [{key: a, valueExpression: object.kind}]}}}]
    loadWarnings: 2
    expect: {warnings: ['policy p.r: refused']}
  - name: a ValidatingPolicy does not fall back on its message for an empty message expression
    setObjects:
      - apiVersion: policies.kyverno.io/v1
        kind: ValidatingPolicy
        metadata: {name: p}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
          validations: [{expression: 'true'}, {expression: 'false', message: unused, messageExpression: "''"}]
    expect: {code: 400, message: 'Policy p failed: CEL expression validation failed at index 1'}
  - name: a message gets its variables and a full stop
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {message: 'no {{ request.name }}', pattern: {spec: {hostPID: false}}}}]}}]
    expect: {warnings: ['policy p.r: validation error: no web. rule r failed at path /spec/hostPID/']}
  - name: a pattern with a variable, and no message
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {pattern: {metadata: {labels: {team: '{{ request.namespace }}'}}}}}]}}]
    expect: {warnings: ['policy p.r: validation error: rule r failed at path /metadata/labels/team/']}
  - name: anyPattern names each pattern that failed, and none that was skipped
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {message: None., anyPattern: [{spec: {hostPID: false}}, {(kind): Job, spec: {a: b}}, {kind: Job}]}}]}}]
    expect: {warnings: ['policy p.r: validation error: None. rule r[0] failed at path /spec/hostPID/ rule r[2] failed at path /kind/']}
  - name: one pattern of anyPattern is enough
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {anyPattern: [{kind: Job}, {kind: Pod}]}}]}}]
    expect: {}
  - name: deny adds the message of the condition, and reads context entries
    setObjects:
      - <<: *p
        spec:
          emitWarning: true
          rules:
            - <<: *r
              context: [{name: count, variable: {jmesPath: length(request.object.spec.containers)}}, {name: unused, variable: {jmesPath: request.missing}}]
              validate: {message: too many, deny: {conditions: {all: [{key: '{{ count }}', operator: GreaterThan, value: 1, message: 'it has {{ count }}'}]}}}
    expect: {warnings: ['policy p.r: too many; it has 2']}
  - name: preconditions that do not hold
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, preconditions: {all: [{key: '{{ request.name }}', operator: Equals, value: db}]}, validate: {deny: {}}}]}}]
    expect: {}
  - name: foreach matches each element, and words the message for the one that fails
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {message: '{{ element.name }}', foreach: [{list: *containers, pattern: {image: 'a:*'}}]}}]}}]
    expect: {warnings: ['policy p.r: validation failure: validation error: two. rule r failed at path /image/']}
  - name: without elementScope, it matches the whole object
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {foreach: [{list: *containers, elementScope: false, pattern: {metadata: {name: '{{ element.name }}'}}}]}}]}}]
    expect: {warnings: ['policy p.r: validation failure: validation error: rule r failed at path /metadata/name/']}
  - name: nested loops see both elements
    setObjects:
      - <<: *p
        spec:
          emitWarning: true
          rules:
            - <<: *r
              validate:
                message: '{{ element0.name }} {{ elementIndex }}'
                foreach: [{list: *containers, foreach: [{list: element.ports, deny: {conditions: [{key: '{{ element.containerPort }}', operator: Equals, value: 22}]}}]}]
    expect: {warnings: ['policy p.r: validation failure: validation failure: two 1']}
  - name: a missing list, and an error before the last element, are passed over
    setObjects:
      - <<: *p
        spec:
          emitWarning: true
          rules: [{<<: *r, validate: {foreach: [{list: request.object.spec.volumes, deny: {}}, {list: *containers, deny: {conditions: [{key: '{{ element.tty }}', operator: Equals, value: false}]}}]}}]
    expect: {}
  - name: CEL gives its bare message
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {cel: {expressions: [{expression: '!object.spec.hostPID', message: shared}]}}}]}}]
    expect: {warnings: ['policy p.r: shared']}
  - name: applyRules One stops at the first rule that passes or fails, but not at a skip
    setObjects:
      - <<: *p
        spec:
          emitWarning: true
          applyRules: One
          rules:
            - {<<: *r, name: skips, validate: {pattern: {(kind): Job, spec: {a: b}}}}
            - {<<: *r, name: first, validate: {deny: {}}}
            - {<<: *r, name: second, validate: {deny: {}}}
    expect: {warnings: ['policy p.first: validation error: rule first failed']}
  - name: match conditions
    setObjects:
      - <<: *p
        spec: {emitWarning: true, webhookConfiguration: {matchConditions: [{name: db, expression: request.name == 'db'}]}, rules: [{<<: *r, validate: {deny: {}}}]}
    expect: {}
---
# Actions, and the wording of denials.
shows:
  - &p {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}
  - &r {name: r, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {message: refused, deny: {}}}
  - &enforced {<<: *p, spec: {validationFailureAction: Enforce, rules: [*r]}}
  - &denied {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: refused\n"}
  - &erring {<<: *r, validate: {deny: {conditions: [{key: '{{ request.object.spec.a }}', operator: Equals, value: b}]}}}
  - &old {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {replicas: 9}}
  - &few {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {replicas: 1}}
  - &counting
    <<: *r
    context: [{name: count, variable: {jmesPath: request.object.spec.replicas}}]
    validate: {message: refused, failureAction: Enforce, deny: {conditions: [{key: '{{ count }}', operator: GreaterThan, value: 5}]}}
state: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: prod}}}, {apiVersion: v1, kind: Namespace, metadata: {name: kube-system}}]
setObjects: [*enforced]
cases:
  - {name: a denial, expect: *denied}
  - {name: a rule audits by default, setObjects: [{<<: *p, spec: {rules: [*r]}}], expect: {recorded: [audit]}}
  - {name: warn mode, mode: warn, expect: {warnings: ['policy p.r: refused']}}
  - {name: shadow mode, mode: shadow, expect: {recorded: [shadow]}}
  - {name: a tenant's policy stays in its namespaces, namespaces: [other], expect: {}}
  - {name: Kyverno's default filters, request: {namespace: kube-system}, expect: {}}
  - {name: admission is off, setObjects: [{<<: *p, spec: {admission: false, validationFailureAction: Enforce, rules: [*r]}}], expect: {}}
  - name: a Policy applies in its own namespace, and may share its name with another's
    setObjects:
      - {<<: *enforced, kind: Policy, metadata: {name: p, namespace: shop}}
      - {<<: *p, kind: Policy, metadata: {name: p, namespace: other}, spec: {validationFailureAction: Enforce, rules: [{<<: *r, name: other}]}}
    expect: *denied
  - name: policies are worded together, in go-yaml's order and folding, after another dialect's denial
    policies: [{name: a, policy: {validations: [{expression: 'false', message: too}]}}]
    setObjects:
      - {<<: *enforced, metadata: {name: p10}}
      - <<: *p
        metadata: {name: p9}
        spec:
          validationFailureAction: Enforce
          rules:
            - {<<: *r, name: two, validate: {message: "two\nlines", deny: {}}}
            - {<<: *r, name: long, validate: {message: "It's a message that is long enough to be folded at the eightieth column", pattern: {kind: Job}}}
      - {<<: *p, metadata: {name: warns}, spec: {emitWarning: true, rules: [*r]}}
    expect:
      code: 400
      message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np9:\n  long: 'validation error: It''s a message that is long enough to be folded at the\n    eightieth column. rule long failed at path /kind/'\n  two: |-\n    two\n    lines\np10:\n  r: refused\n\nValidatingAdmissionPolicy 'a' with binding 'a-b' denied request: too"
  - name: an override by name
    setObjects: [{<<: *p, spec: {validationFailureAction: Enforce, validationFailureActionOverrides: [{action: Audit, namespaces: ['sh*']}], rules: [*r]}}]
    expect: {recorded: [audit]}
  - name: an override by label
    setObjects: [{<<: *p, spec: {validationFailureActionOverrides: [{action: Enforce, namespaceSelector: {matchLabels: {tier: prod}}}], rules: [*r]}}]
    expect: *denied
  - name: a rule's action beats the policy's overrides
    setObjects: [{<<: *p, spec: {validationFailureActionOverrides: [{action: Audit, namespaces: [shop]}], rules: [{<<: *r, validate: {message: refused, failureAction: Enforce, deny: {}}}]}}]
    expect: *denied
  - name: an error denies
    setObjects: [{<<: *p, spec: {validationFailureAction: Enforce, rules: [*erring]}}]
    expect:
      code: 400
      message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: 'failed to check deny conditions: failed to substitute variables in condition\n    key: failed to resolve request.object.spec.a at path : JMESPath query failed:\n    Unknown key \"a\" in path'\n"
  - name: under Ignore it warns
    setObjects: [{<<: *p, spec: {validationFailureAction: Enforce, webhookConfiguration: {failurePolicy: Ignore}, rules: [*erring]}}]
    expect:
      warnings: ['policy p.r: failed to check deny conditions: failed to substitute variables in condition key: failed to resolve request.object.spec.a at path : JMESPath query failed: Unknown key "a" in path']
  - {name: in a rule that audits it blocks nothing, setObjects: [{<<: *p, spec: {rules: [*erring]}}], expect: {recorded: [audit]}}
  - {name: a DELETE, request: {operation: DELETE, object: null, oldObject: *old}, expect: *denied}
  - name: a CONNECT
    setObjects: [{<<: *p, spec: {validationFailureAction: Enforce, rules: [{<<: *r, match: {any: [{resources: {kinds: [Pod/exec]}}]}}]}}]
    request: {operation: CONNECT, subResource: exec, kind: {group: '', version: v1, kind: PodExecOptions}, object: {apiVersion: v1, kind: PodExecOptions, command: [sh]}}
    expect: {code: 400, message: "\n\nresource PodExecOptions/shop/ was blocked due to the following policies \n\np:\n  r: refused\n"}
  - name: an existing violation is allowed
    setObjects: &count [{<<: *p, spec: {rules: [*counting]}}]
    request: &update {operation: UPDATE, object: *old, oldObject: *old}
    expect: {}
  - name: a new one is not, though a context entry has read the new object
    setObjects: *count
    request: {operation: UPDATE, object: *old, oldObject: *few}
    expect: *denied
  - name: nor one of a rule for updates alone
    setObjects: [{<<: *p, spec: {rules: [{<<: *counting, match: {any: [{resources: {kinds: [Pod], operations: [UPDATE]}}]}}]}}]
    request: *update
    expect: *denied
  - name: nor one of a rule for some users
    setObjects: [{<<: *p, spec: {background: false, rules: [{<<: *counting, match: {any: [{resources: {kinds: [Pod]}, subjects: [{kind: User, name: developer}]}]}}]}}]
    request: *update
    expect: *denied
  - name: nor one of a rule with preconditions, even if they hold
    setObjects: [{<<: *p, spec: {rules: [{<<: *counting, preconditions: {all: [{key: a, operator: Equals, value: a}]}}]}}]
    request: *update
    expect: *denied
  - name: nor a second key that a wildcard forbids
    setObjects: &noBeta [{<<: *p, spec: {rules: [{<<: *r, validate: {failureAction: Enforce, pattern: {metadata: {labels: {X(beta/*): '*'}}}}}]}}]
    request: {operation: UPDATE, object: &beta {<<: *few, metadata: {name: web, labels: {beta/b: x}}}, oldObject: {<<: *few, metadata: {name: web, labels: {beta/a: x}}}}
    expect: {code: 400, message: "\n\nresource Pod/shop/web was blocked due to the following policies \n\np:\n  r: 'validation error: rule r failed at path /metadata/labels/beta/b/'\n"}
  - {name: while the same key may stay, setObjects: *noBeta, request: {operation: UPDATE, object: *beta, oldObject: *beta}, expect: {}}
  - name: nor any, without allowExistingViolations
    setObjects: [{<<: *p, spec: {rules: [{<<: *r, validate: {message: refused, failureAction: Enforce, allowExistingViolations: false, deny: {}}}]}}]
    request: *update
    expect: *denied
---
# Autogen.
shows:
  - &p {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}
  - &r
    name: r
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate: {message: '{{ request.object.metadata.labels.app }}', pattern: {spec: {hostPID: false}}}
  - &pod {metadata: {labels: {app: inner}}, spec: {hostPID: true}}
  - &cronJob
    kind: {group: batch, version: v1, kind: CronJob}
    resource: {group: batch, version: v1, resource: cronjobs}
    object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {jobTemplate: {spec: {template: *pod}}}}
  - &warned {warnings: ['policy p.autogen-r: validation error: inner. rule autogen-r failed at path /spec/template/spec/hostPID/']}
setObjects: [{<<: *p, spec: &spec {emitWarning: true, rules: [*r]}}]
request:
  kind: {group: apps, version: v1, kind: Deployment}
  resource: {group: apps, version: v1, resource: deployments}
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: *pod}}
cases:
  - {name: a controller, expect: *warned}
  - name: a CronJob
    request: *cronJob
    expect: {warnings: ['policy p.autogen-cronjob-r: validation error: inner. rule autogen-cronjob-r failed at path /spec/jobTemplate/spec/template/spec/hostPID/']}
  - name: CEL is rewritten too
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, validate: {cel: {expressions: [{expression: '!object.spec.hostPID', messageExpression: string(object.metadata.labels.app)}]}}}]}}]
    request: *cronJob
    expect: {warnings: ['policy p.autogen-cronjob-r: inner']}
  - {name: the annotation narrows it, setObjects: [{<<: *p, metadata: {name: p, annotations: {pod-policies.kyverno.io/autogen-controllers: 'Job,CronJob'}}, spec: *spec}], expect: {}}
  - {name: or turns it off, setObjects: [{<<: *p, metadata: {name: p, annotations: {pod-policies.kyverno.io/autogen-controllers: none}}, spec: *spec}], expect: {}}
  - name: so does another rule with a name
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [*r, {<<: *r, name: named, match: {any: [{resources: {kinds: [Service], names: [db]}}]}}]}}]
    expect: {}
  - name: exclude follows
    setObjects: [{<<: *p, spec: {emitWarning: true, rules: [{<<: *r, exclude: {any: [{resources: {kinds: [Pod], namespaces: [shop]}}]}}]}}]
    expect: {}
  - name: what kubectl get prints, with rules that Kyverno stored
    setObjects:
      - <<: *p
        metadata: {name: p, uid: u, resourceVersion: '7', generation: 2, creationTimestamp: '2029-01-01T00:00:00Z', managedFields: [{manager: kubectl, fieldsV1: {'f:spec': {}}}]}
        spec:
          emitWarning: true
          admission: true
          background: true
          validationFailureAction: audit
          rules:
            - {<<: *r, skipBackgroundRequests: true, exclude: {resources: {}}, match: {any: [{resources: {kinds: [Pod]}}], resources: {}}}
            - &stored {name: autogen-r, match: {any: [{resources: {kinds: [Deployment]}}]}, validate: {message: stale, deny: {}}}
        status: {autogen: {rules: [*stored]}, conditions: [{type: Ready, status: 'True'}], rulecount: {validate: 1}}
    expect: *warned
