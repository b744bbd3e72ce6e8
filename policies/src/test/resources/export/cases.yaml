# Each case has `sets`, and `expect`s the start of each policy's outcome. `has` and `lacks` are texts
# in the objects. A set without content is one that could not be loaded. Each of a set's `policies`
# is a Kubernetes policy on ConfigMaps with one `check`, `merge` or `patch`; `spec` and `binding` add fields.
shared:
  - &label {merge: "Object{metadata: Object.metadata{labels: {'a': 'b'}}}"}
  - &count {merge: "Object{data: {'n': object.data.n + 'x'}}"}
  - &kind {paramKind: {apiVersion: v1, kind: ConfigMap}}
  - &param {apiVersion: v1, kind: ConfigMap, metadata: {name: c, annotations: {note: private}}, data: {a: b}}
  - &constraint
    apiVersion: constraints.gatekeeper.sh/v1beta1
    kind: T
    metadata: {name: c}
    spec: {match: {kinds: [{apiGroups: [""], kinds: [Pod]}]}}
  - &template {apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {name: t}}
  - &cel
    <<: *template
    spec:
      crd: {spec: {names: {kind: T}}}
      targets:
        - target: admission.k8s.gatekeeper.sh
          code: [{engine: K8sNativeValidation, source: {validations: [{expression: "request.namespace != 'a'"}]}}]
  - &byLabel
    apiVersion: fleetgate.dev/v1
    kind: Exemption
    metadata: {name: e}
    spec: {policies: [p], reason: r, namespaceSelector: {matchLabels: {a: b}}}
cases:
  - name: a validator skips what is never sent
    sets: [{policies: [{}]}]
    expect: [exported]
    has: ["'unsent'", '"operator":"NotIn","values":["kube-system"]']
    lacks: ["'mirror'", excludeResourceRules]
  - {name: a mutator skips mirror Pods too, sets: [{policies: [*label]}], expect: [exported], has: ["'mirror'", /v1beta1]}

  - {name: warn mode, sets: [{mode: warn, policies: [{}]}], expect: ["idle: its set is in warn mode"]}
  - {name: shadow mode, sets: [{mode: shadow, policies: [*label]}], expect: ["idle: its set is in shadow mode"]}
  - {name: observe, observe: true, sets: [{policies: [{}]}], expect: ["idle: the cluster is only observed"]}
  - {name: a warning, sets: [{policies: [{binding: {validationActions: [Warn]}}]}], expect: ["idle: it only warns"]}
  - name: a dry-run constraint
    sets: [{objects: [*cel, {<<: *constraint, spec: {enforcementAction: dryrun}}]}]
    expect: ["idle: it only warns"]
  - name: old violations matter only to updates
    sets: [{noNewViolations: true, policies: [{}, {operations: CREATE}]}]
    expect: ["refused: its set allows old violations", exported]

  - {name: an old server, minor: 29, sets: [{policies: [{}]}], expect: ["refused: native policies need Kubernetes 1.30"]}
  - name: each library needs its version
    minor: 30
    sets:
      - policies: &features
          - {check: "isIP('a')"}
          - {check: "format.uuid().validate('a').hasValue()"}
          - {check: "[1].all(index, item, true)"}
          - {check: "isSemver('a')"}
          - {check: "[1].sortBy(item, item) == []"}
          - {check: "[1].includes(1)"}
          - {check: "object.sort == 'isIP(a)' && sets.contains([1], [1])"}
    expect:
      - "refused: it uses isIP(), which needs Kubernetes 1.31"
      - "refused: it uses validate(), which needs Kubernetes 1.32"
      - "refused: it uses a comprehension with two variables, which needs Kubernetes 1.33"
      - "refused: it uses isSemver(), which needs Kubernetes 1.34"
      - "refused: it uses sortBy(), which needs Kubernetes 1.35"
      - "refused: it uses includes(), which needs Kubernetes 1.38"
      - exported
  - {name: what 1.34 has, sets: [{policies: *features}], expect: [exported, exported, exported, exported, refused, refused, exported]}
  - name: optional items that the API server cannot compile
    sets:
      - policies:
          - {check: "[?object.data[?'a']] == []"}
          - {check: "{?'a': dyn(object.?data)} == {}"}
          - {check: "[?object.?data[?'a'], ?object.?metadata.name] == []"}
    expect: [&panics "refused: the API server may fail to compile an optional item", *panics, exported]
  - name: two variables of one name
    sets: [{policies: [{spec: {variables: [{name: a, expression: "1"}, {name: a, expression: "2"}]}}]}]
    expect: ["refused: two of its variables"]
  - name: a condition cannot pass for one of Fleetgate's
    sets: [{policies: [{spec: {matchConditions: [{name: fleetgate.dev/suspended, expression: "request.name != 'a'"}]}}]}]
    expect: [exported]
    has: ["request.name != 'a'"]
    lacks: [fleetgate.dev/suspended]
  - name: a condition that would see the Namespace
    sets: [{objects: [*byLabel], policies: [{spec: {matchConditions: [{name: c, expression: "namespaceObject == null"}]}}]}]
    expect: ["refused: its match conditions would see namespaceObject"]

  - name: only what is read of a param is written
    sets: [{objects: [*param], policies: [{check: "params.data.a == 'x'", spec: *kind, binding: {paramRef: {name: c}}}]}]
    expect: [exported]
    has: ["{'a': 'b'}"]
    lacks: [private, paramRef, paramKind]
  - name: params that the cluster may supply
    sets:
      - objects: [*param, {<<: *param, metadata: {name: local, namespace: shop}}]
        policies:
          - {spec: *kind, binding: {paramRef: {name: other}}}
          - {spec: *kind, binding: {paramRef: {selector: {}}}}
          - {spec: *kind, binding: {paramRef: {name: local}}}
          - {spec: *kind, binding: {paramRef: {name: local, namespace: shop}}}
    expect: [&cluster "refused: it reads params from the cluster", *cluster, *cluster, exported]
  - name: a Secret is never written
    sets:
      - objects: [{apiVersion: v1, kind: Secret, metadata: {name: c}, stringData: {a: b}}]
        policies: [{spec: {paramKind: {apiVersion: v1, kind: Secret}}, binding: {paramRef: {name: c}}}]
    expect: ["refused: its param is a Secret"]

  - name: only the fleet may use the authorizer
    sets:
      - policies: [&asks {check: "authorizer.path('/').check('get').allowed()"}]
      - {namespaces: [shop], policies: [*asks, {}]}
    expect: [exported, "refused: it uses the authorizer", exported]
    has: ['"operator":"In","values":["shop"]']
  - name: a broken tenant takes nothing from the fleet
    sets: [{policies: [{}, *label]}, {namespaces: [shop]}]
    expect: [exported, exported, "refused: its set could not be loaded", "refused: its set could not be loaded"]

  - name: Rego
    sets:
      - objects:
          - *constraint
          - <<: *template
            spec:
              crd: {spec: {names: {kind: T}}}
              targets: [{target: admission.k8s.gatekeeper.sh, rego: "package p\nviolation[{`msg`: `no`}] { true }"}]
    expect: ["refused: it is written in Rego"]
  - {name: a constraint names its resources, sets: [{objects: [*cel, *constraint]}], expect: [exported], has: ['["pods"]', pods/ephemeralcontainers], lacks: ['"resources":["*"]']}
  - name: a constraint that reads a Namespace's namespace
    sets: [{objects: [*cel, {<<: *constraint, spec: {}}]}]
    expect: ["refused: it matches Namespaces and reads request.namespace"]
  - name: expansion
    sets:
      - objects:
          - *cel
          - *constraint
          - apiVersion: expansion.gatekeeper.sh/v1beta1
            kind: ExpansionTemplate
            metadata: {name: e}
            spec:
              applyTo: [{groups: [apps], versions: [v1], kinds: [Deployment]}]
              templateSource: spec.template
              generatedGVK: {group: "", version: v1, kind: Pod}
    expect: ["refused: this kind of check", "refused: it judges objects that an ExpansionTemplate generates"]

  - {name: no mutating policies, mutating: false, sets: [{policies: [*label]}], expect: ["refused: the API server does not serve"]}
  - name: mutators have no order
    sets: [{policies: [*label, {<<: *label, resource: secrets}]}, {policies: [*label]}]
    expect: [&order "refused: it mutates the same requests", exported, *order]
  - name: a fleet's mutator leaves to the gateway only what a tenant mutates before it
    sets:
      - policies: [*label, {}]
      - {namespaces: [shop], policies: [{<<: *label, operations: CREATE}]}
      - {namespaces: ["lab-*"], policies: [{<<: *count, resource: "*", operations: CREATE}]}
      - {namespaces: [bank], policies: [{<<: *count, resource: secrets}]}
    expect: [exported, exported, *order, refused, refused]
    has: ["in ['CREATE /configmaps']", "in ['shop']", "startsWith('lab-')"]
    lacks: [bank, UPDATE /configmaps]
  - name: a tenant's rule that registers no webhook lifts no mutator of the fleet
    sets:
      - policies: [*label]
      - namespaces: [shop]
        policies:
          - <<: *label
            spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps], scope: Cluster}]}}
    expect: [exported, *order]
    lacks: [shop]
  - name: nor does a kind in a group that lacks it
    sets:
      - policies:
          - <<: *label
            spec: {matchConstraints: {resourceRules: [{apiGroups: [networking.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [ingresses]}]}}
      - namespaces: [shop]
        objects:
          - apiVersion: mutations.gatekeeper.sh/v1
            kind: AssignMetadata
            metadata: {name: a}
            spec: {match: {kinds: [{apiGroups: [networking.k8s.io], kinds: [Pod]}]}, location: metadata.labels.a, parameters: {assign: {value: b}}}
    expect: [exported, refused]
    lacks: [shop]
  - name: tenants' mutators do not meet
    sets: [{namespaces: ["a-*"], policies: [*label]}, {namespaces: ["b-*"], policies: [*label]}]
    expect: [exported, exported]
  - name: a validator needs the mutators before it
    sets: [{policies: [*count, {}, {resource: secrets}, {operations: DELETE}]}, {namespaces: [shop], policies: [{}]}]
    expect: [refused, &after 'refused: it judges objects that "s0:p/p" mutates first', exported, exported, *after]
  - name: a tenant's mutator holds back only its own validators
    sets: [{policies: [{}]}, {namespaces: [shop], policies: [*count, {}]}, {namespaces: [lab], policies: [{}]}]
    expect: [exported, refused, "refused: it judges objects", exported]
  - {name: a mutator in shadow mode holds back none, sets: [{policies: [{}]}, {mode: shadow, policies: [*count]}], expect: [exported, idle]}
  - {name: a mutator with an exemption by label, sets: [{objects: [*byLabel], policies: [*label]}], expect: ["refused: an exemption selects namespaces by label"]}
  - {name: a mutator of every resource, sets: [{policies: [{<<: *label, resource: "*"}]}], expect: ["refused: it matches a wildcard"]}
  - {name: repeated keys before 1.35, sets: [{policies: [{<<: *label, resource: pods}]}], expect: ["refused: before Kubernetes 1.35"]}
  - name: a fixed value for each container
    minor: 35
    sets:
      - policies:
          - resource: pods
            merge: "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, tty: true})}}"
    expect: [exported]
  - name: mutations that a second run could change
    minor: 35
    sets:
      - policies:
          - {resource: a, merge: "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, image: 'm/' + c.image})}}"}
          - {resource: b, merge: "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name + 'x'})}}"}
          - {resource: c, merge: "has(object.a) ? Object{b: 1} : Object{a: 1}"}
          - {resource: d, merge: "Object{a: variables.v}", spec: {variables: [{name: v, expression: "object.a + 1"}]}}
          - {resource: e, merge: "Object{a: null}"}
          - {resource: f, patch: "[JSONPatch{op: 'add', path: '/metadata/finalizers/-', value: 'a'}]"}
          - {resource: g, patch: "[JSONPatch{op: 'remove', path: '/metadata/labels/a'}]"}
          - {resource: h, patch: "[JSONPatch{op: 'replace', path: '/metadata/labels/a', value: 'b'}, JSONPatch{op: 'add', path: '/metadata/labels', value: {'c': 'd'}}]"}
    expect: [&twice "refused: the API server and the gateway would both apply it", *twice, *twice, *twice, *twice, *twice, *twice, *twice]
  - name: Kyverno's CEL policies where the API server would judge otherwise
    sets:
      - objects:
          - &vpol
            apiVersion: policies.kyverno.io/v1
            kind: ValidatingPolicy
            metadata: {name: a}
            spec: &onSecrets
              matchConstraints: {resourceRules: [&secrets {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]}
              validations: [{expression: "false"}]
          - {<<: *vpol, metadata: {name: b}, spec: {<<: *onSecrets, validations: [{expression: "isImage('a')"}]}}
          - {<<: *vpol, metadata: {name: c}, spec: {<<: *onSecrets, validations: [{expression: "'a' in exceptions.allowedValues"}]}}
          - {<<: *vpol, metadata: {name: d}, spec: {<<: *onSecrets, failurePolicy: Ignore, matchConditions: &ifNamed [{name: a, expression: "object.a == 1"}]}}
          - {<<: *vpol, metadata: {name: e}, spec: {<<: *onSecrets, matchConditions: [{name: a, expression: "namespaceObject != null"}]}}
          - {<<: *vpol, metadata: {name: f}, spec: {<<: *onSecrets, matchConstraints: {resourceRules: [{<<: *secrets, resourceNames: [a]}]}}}
          - {<<: *vpol, metadata: {name: g}, spec: {<<: *onSecrets, matchConstraints: {resourceRules: [{<<: *secrets, resources: ["*/status"]}]}}}
          - {<<: *vpol, metadata: {name: h}, spec: {<<: *onSecrets, validations: [{expression: "dyn(request).uid == ''"}]}}
          - {<<: *vpol, metadata: {name: i}}
          - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: i, namespace: a}, spec: {policyRefs: [{kind: ValidatingPolicy, name: i}], matchConditions: *ifNamed}}
          - apiVersion: policies.kyverno.io/v1
            kind: MutatingPolicy
            metadata: {name: j}
            spec:
              matchConstraints: {resourceRules: [{<<: *secrets, resources: [pods]}]}
              mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{}"}}]
    expect:
      - "refused: autogen extends it to controllers"
      - exported
      - "refused: it calls isImage(), which the API server lacks"
      - "refused: it reads the values that its PolicyExceptions allow"
      - "refused: Kyverno's failurePolicy Ignore covers its match conditions"
      - "refused: its match conditions read namespaceObject"
      - "refused: Kyverno also compares its resourceNames with generateName"
      - "refused: it matches */status, for which"
      - "refused: it uses request as a whole"
      - "refused: one of its PolicyExceptions has match conditions"
    has: ["'system:nodes'", "'kube-node-lease'"]
    lacks: [ReplicaSet]
  - name: Kyverno's classic rules
    sets:
      - objects:
          - apiVersion: kyverno.io/v1
            kind: ClusterPolicy
            metadata: {name: c}
            spec:
              validationFailureAction: Enforce
              background: false
              rules:
                - &celRule {name: a, match: {resources: {kinds: [Secret]}}, validate: {cel: {expressions: [{expression: "false"}]}}}
                - {<<: *celRule, name: b, validate: {pattern: {type: Opaque}}}
                - {<<: *celRule, name: c, preconditions: {all: [{key: "{{request.name}}", operator: Equals, value: a}]}}
                - {<<: *celRule, name: d, exclude: {clusterRoles: [admin]}}
    expect: [exported, "refused: it is not written in CEL", "refused: its preconditions are not", "refused: it depends on the user's roles"]
