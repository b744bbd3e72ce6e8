# ValidatingPolicy, MutatingPolicy and their PolicyException.
parts:
  - &vpol {apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: p}}
  - &mpol {apiVersion: policies.kyverno.io/v1alpha1, kind: MutatingPolicy, metadata: {name: m}}
  - &exception {apiVersion: policies.kyverno.io/v1beta1, kind: PolicyException, metadata: {name: e, namespace: x}}
  - &podRule {apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [pods]}
  - &pods {matchConstraints: {resourceRules: [*podRule]}}
  - &never {<<: *pods, validations: [{expression: 'false', message: no pods}]}
  - &denyAll {<<: *vpol, spec: *never}
  - &denied {code: 400, message: "Policy p failed: no pods"}
  - &refs {policyRefs: [{kind: ValidatingPolicy, name: p}]}
  - &priority {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{priorityClassName: 'low'}}"}}
  - &broken {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/a', value: object.spec.a}]"}}
  - &deployment
    kind: {group: apps, version: v1, kind: Deployment}
    resource: {group: apps, version: v1, resource: deployments}
    object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {hostPID: true}}}}
  - &cronJob
    kind: {group: batch, version: v1, kind: CronJob}
    resource: {group: batch, version: v1, resource: cronjobs}
    object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {jobTemplate: {spec: {template: {spec: {hostPID: true}}}}}}
  - &old {apiVersion: v1, kind: Pod, metadata: {name: web, labels: {keep: 'yes'}}, spec: {}}
served: {v1 ConfigMap: Namespaced}
state:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {use: all}}, data: {from: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {from: unlabelled}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: platform}, data: {from: platform}}
cases:
  - name: only the first failure of each policy is shown, and policies are joined
    setObjects:
      - {<<: *vpol, spec: {<<: *pods, validations: [{expression: 'true'}, {expression: 'false'}, {expression: 'false', message: later}]}}
      - {<<: *vpol, metadata: {name: q}, spec: {<<: *pods, validations: [{expression: 'false', messageExpression: "'a\\nb'"}]}}
    expect: {code: 400, message: "Policy p failed: CEL expression validation failed at index 1; Policy q failed: a\nb"}
  - name: a message expression that fails gives only the cause
    setObjects: [{<<: *vpol, spec: {<<: *pods, validations: [{expression: 'false', messageExpression: string(object.a)}]}}]
    expect: {code: 400, message: "Policy p failed: failed to evaluate message expression: no such key: a"}
  - name: Deny with Warn does both
    setObjects: [{<<: *vpol, spec: {<<: *never, validationActions: [Warn, Deny]}}]
    expect: {<<: *denied, warnings: ["Policy p failed: no pods"]}
  - name: Audit is only recorded, with its annotations
    setObjects: [{<<: *vpol, spec: {<<: *never, validationActions: [Audit], auditAnnotations: [{key: who, valueExpression: request.userInfo.username}]}}]
    expect: {recorded: [audit], p_who: developer}
  - name: an error in a validation denies even under Ignore
    setObjects: [{<<: *vpol, spec: {<<: *pods, failurePolicy: Ignore, validations: [{expression: 'object.a == 1'}]}}]
    expect: &failed {code: 400, message: "Policy p error: expression 'object.a == 1' resulted in error: no such key: a"}
  - name: an error in a match condition follows the failure policy
    setObjects:
      - {<<: *vpol, spec: {<<: *never, matchConditions: &failing [{name: c, expression: 'object.a == 1'}]}}
      - {<<: *vpol, metadata: {name: q}, spec: {<<: *never, failurePolicy: Ignore, matchConditions: *failing}}
    expect: *failed
  - name: a variable keeps its exact type
    setObjects:
      - <<: *vpol
        spec:
          <<: *pods
          variables: [{name: user, expression: "parseServiceAccount('system:serviceaccount:a:no pods')"}]
          validations: [{expression: 'false', messageExpression: variables.user.Name}]
    expect: *denied
  - name: a DELETE has an empty object
    request: {operation: DELETE, object: null, oldObject: *old}
    setObjects: [{<<: *vpol, spec: {<<: *pods, validations: [{expression: "object.size() > 0 || !('keep' in oldObject.metadata.labels)", message: no pods}]}}]
    expect: *denied
  - name: the options of an exec are in the request's namespace
    request: &exec {operation: CONNECT, subResource: exec, kind: {group: '', version: v1, kind: PodExecOptions}, object: {kind: PodExecOptions, container: app}}
    setObjects:
      - <<: *vpol
        spec:
          matchConstraints: {resourceRules: [{<<: *podRule, resources: [pods/exec]}]}
          validations: [{expression: 'false', messageExpression: "object.metadata.namespace + ' ' + string(object.container)"}]
    expect: {code: 400, message: "Policy p failed: shop app"}
  - {name: pods does not cover a subresource, request: *exec, setObjects: [*denyAll], expect: {}}
  - name: a resource name covers a generateName that it begins
    request: {name: '', object: {metadata: {generateName: web-1-}}}
    setObjects:
      - {<<: *vpol, spec: {<<: *never, matchConstraints: {resourceRules: [{<<: *podRule, resourceNames: [web]}]}}}
      - {<<: *vpol, metadata: {name: q}, spec: {<<: *never, matchConstraints: {resourceRules: [{<<: *podRule, resourceNames: [db]}]}}}
    expect: *denied
  - name: a namespaced policy applies in its own namespace
    setObjects:
      - {<<: *denyAll, kind: NamespacedValidatingPolicy, metadata: {name: p, namespace: shop}}
      - {<<: *denyAll, kind: NamespacedValidatingPolicy, metadata: {name: p, namespace: lab}}
    expect: *denied
  - name: Kyverno's default filters apply
    request: {userInfo: {username: kubelet, groups: ['system:nodes']}}
    setObjects: [*denyAll]
    expect: {}
  - name: and those of its ConfigMap
    setObjects: [*denyAll, {apiVersion: v1, kind: ConfigMap, metadata: {name: kyverno}, data: {resourceFilters: "[Pod,shop,w*]"}}]
    expect: {}
  - {name: off at admission, setObjects: &auditOnly [{<<: *vpol, spec: {<<: *never, evaluation: {admission: {enabled: false}}}}], expect: {}}
  - {name: but not in audits, stored: &stored {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}, setObjects: *auditOnly, expect: *denied}
  - name: an audit leaves out the checks that need a user
    stored: *stored
    setObjects: [{<<: *vpol, spec: {<<: *pods, validations: [{expression: "request.userInfo.username == 'a'"}, {expression: 'false', message: no pods}]}}]
    expect: *denied
  - name: autogen rewrites expressions and messages
    request: *cronJob
    setObjects: [{<<: *vpol, spec: &hostPid {<<: *pods, validations: [{expression: '!object.spec.hostPID', message: object.spec}]}}]
    expect: {code: 400, message: "Policy p failed: object.spec.jobTemplate.spec.template.spec"}
  - name: for the listed controllers only
    request: *cronJob
    setObjects: [{<<: *vpol, spec: {<<: *hostPid, autogen: {podControllers: {controllers: [deployments]}}}}]
    expect: {}
  - name: the clock is the evaluation's
    setObjects: [{<<: *vpol, spec: {<<: *pods, validations: [{expression: 'false', messageExpression: string(time.now())}]}}]
    expect: {code: 400, message: "Policy p failed: 2030-01-01T00:00:00Z"}

  - name: objects are read from the cluster
    setObjects:
      - <<: *vpol
        spec: &reads
          <<: *pods
          variables:
            - {name: one, expression: "resource.Get('v1', 'configmaps', 'platform', 'a')"}
            - {name: type, expression: "resource.ToGVR('v1', 'ConfigMap')"}
            - {name: some, expression: "resource.List(variables.type, request.namespace, {'use': 'all'}).items"}
          validations: [{expression: 'false', messageExpression: "([variables.one] + variables.some).map(o, o.data.from).join(' ')"}]
    expect: {code: 400, message: "Policy p failed: platform shop"}
  - name: a namespaced policy reads its own namespace
    setObjects:
      - <<: *vpol
        kind: NamespacedValidatingPolicy
        metadata: {name: p, namespace: shop}
        spec: {<<: *pods, validations: [{expression: 'false', messageExpression: "string(resource.Get('v1', 'configmaps', 'a').data.from) + string(resource.List('v1', 'configmaps').items.size())"}]}
    expect: {code: 400, message: "Policy p failed: shop2"}
  - name: an expression can get past an object that is absent
    setObjects: &tolerant [{<<: *vpol, spec: {<<: *pods, validations: [{expression: "resource.Get('v1', 'configmaps', 'platform', 'none').size() > 0 || true"}]}}]
    expect: {}
  - name: but not past one that is unavailable
    unavailable: [kind ConfigMap]
    setObjects: *tolerant
    expect: {code: 503, message: 'an object of kind ConfigMap of cluster "one" is unavailable: timed out', recorded: [undetermined]}
  - name: a tenant reads only its own namespaces
    namespaces: [shop]
    setObjects: *tolerant
    expect: {code: 503, message: 'an object of kind ConfigMap of cluster "one" is unavailable: it is outside the namespaces of policy set "set"', recorded: [undetermined]}
  - name: an access review is posted
    allowedVerbs: [get]
    setObjects:
      - <<: *vpol
        spec:
          <<: *pods
          validations:
            - expression: 'false'
              messageExpression: >-
                ['get', 'delete'].filter(verb, resource.Post('authorization.k8s.io/v1', 'subjectaccessreviews',
                  {'spec': {'user': dyn('ann'), 'resourceAttributes': dyn({'verb': verb})}}).status.allowed).join()
    expect: {code: 400, message: "Policy p failed: get"}

  - name: an exception lifts the policy where all its conditions hold
    setObjects: [*denyAll, {<<: *exception, spec: {<<: *refs, matchConditions: [{name: a, expression: "namespaceObject.metadata.name == 'shop'"}]}}]
    expect:
      recorded: [exempted]
      exempted: '[{"set":"set","policy":"ValidatingPolicy/p","effect":"exempted","message":"no pods","exemption":{"set":"set","name":"x/e","reason":""}}]'
  - name: and not where one is false or fails
    setObjects:
      - *denyAll
      - {<<: *exception, spec: {<<: *refs, matchConditions: [{name: a, expression: 'true'}, {name: b, expression: 'false'}]}}
      - {<<: *exception, metadata: {name: f, namespace: x}, spec: {<<: *refs, matchConditions: *failing}}
    expect: *denied
  - name: nor once it has expired
    setObjects: [*denyAll, {<<: *exception, metadata: &expired {name: old, namespace: x, labels: {cleanup.kyverno.io/ttl: '2029-12-31'}}, spec: *refs}]
    expect: *denied
  - name: images and values reach the policy from the exceptions that match and are active
    setObjects:
      - {<<: *vpol, spec: {<<: *pods, validations: [{expression: 'false', messageExpression: "(exceptions.allowedImages + exceptions.allowedValues).join(' ')"}]}}
      - {<<: *exception, spec: {<<: *refs, images: [a], allowedValues: [b]}}
      - {<<: *exception, metadata: {name: f, namespace: x}, spec: {<<: *refs, images: [c], matchConditions: [{name: a, expression: 'false'}]}}
      - {<<: *exception, metadata: *expired, spec: {<<: *refs, images: [d]}}
    expect: {code: 400, message: "Policy p failed: a b"}
  - name: a plain exception yields to one with values that matches too
    setObjects:
      - *denyAll
      - {<<: *exception, spec: *refs}
      - {<<: *exception, metadata: {name: f, namespace: x}, spec: {<<: *refs, images: [a]}}
    expect: *denied
  - name: an exception without conditions lifts no mutator
    route: mutate
    setObjects: [{<<: *mpol, spec: {<<: *pods, mutations: [*priority]}}, {<<: *exception, spec: {policyRefs: [{kind: MutatingPolicy, name: m}]}}]
    loadWarnings: 1
    expect: {spec: {priorityClassName: low}}
  - name: the exception whose value lets the request pass has a hit
    setObjects:
      - {<<: *vpol, spec: {<<: *pods, validations: [{expression: "'b' in exceptions.allowedValues", message: no pods}]}}
      - {<<: *exception, metadata: {name: a, namespace: x}, spec: {<<: *refs, allowedValues: [a]}}
      - {<<: *exception, spec: {<<: *refs, allowedValues: [b]}}
      - {<<: *exception, metadata: {name: f, namespace: x}, spec: {<<: *refs, allowedValues: [c]}}
    expect:
      recorded: [exempted]
      exempted: '[{"set":"set","policy":"ValidatingPolicy/p","effect":"exempted","message":"no pods","exemption":{"set":"set","name":"x/e","reason":""}}]'
  - name: one that the request does not need has none
    setObjects:
      - {<<: *vpol, spec: {<<: *pods, validations: [{expression: "!('b' in exceptions.allowedValues)"}]}}
      - {<<: *exception, spec: {<<: *refs, allowedValues: [a]}}
    expect: {}
  - name: an exemption names no namespaced policy by its namespace
    setObjects:
      - {<<: *denyAll, kind: NamespacedValidatingPolicy, metadata: {name: p, namespace: shop}}
      - {apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: e}, spec: {policies: [shop], reason: why, names: [web]}}
    expect: *denied

  - name: each mutation sees the one before it
    route: mutate
    setObjects:
      - <<: *mpol
        spec:
          <<: *pods
          variables: [{name: class, expression: object.spec.priorityClassName + request.userInfo.username}]
          mutations: [*priority, {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/hostname', value: variables.class}]"}}]
    expect: {spec: {priorityClassName: low, hostname: lowdeveloper}}
  - name: a mutation that fails denies
    route: mutate
    setObjects: [{<<: *mpol, spec: &failsLate {<<: *pods, mutations: [*priority, *broken]}}]
    expect: {code: 400, message: "Policy m error: expression '[JSONPatch{op: 'add', path: '/spec/a', value: object.spec.a}]' resulted in error: no such key: a"}
  - {name: or drops the policy's changes under Ignore, route: mutate, setObjects: [{<<: *mpol, spec: {<<: *failsLate, failurePolicy: Ignore}}], expect: {}}
  - {name: and for a controller that autogen added, route: mutate, request: *deployment, setObjects: [{<<: *mpol, spec: *failsLate}], expect: {}}
  - name: autogen nests an apply configuration
    route: mutate
    request: *cronJob
    setObjects: [{<<: *mpol, spec: {<<: *pods, matchConditions: [{name: c, expression: 'object.spec.hostPID == true'}], mutations: [*priority]}}]
    expect: {spec: {jobTemplate: {spec: {template: {spec: {hostPID: true, priorityClassName: low}}}}}}
  - name: a policy runs once, and its selector sees the labels of earlier ones
    route: mutate
    request: {object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {hostname: a}}}
    setObjects:
      - <<: *mpol
        spec:
          <<: *pods
          reinvocationPolicy: IfNeeded
          mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'seen': 'yes'}}, spec: Object.spec{hostname: object.spec.hostname + 'b'}}"}}]
      - {<<: *mpol, metadata: {name: second}, spec: {matchConstraints: {resourceRules: [*podRule], objectSelector: {matchLabels: {seen: 'yes'}}}, mutations: [*priority]}}
    expect: {spec: {hostname: ab, priorityClassName: low}}
  - name: an exception with values lifts a mutator whole
    route: mutate
    setObjects: [{<<: *mpol, spec: {<<: *pods, mutations: [*priority]}}, {<<: *exception, spec: {policyRefs: [{kind: MutatingPolicy, name: m}], images: [a], matchConditions: [{name: a, expression: 'true'}]}}]
    expect:
      recorded: [exempted]
      exempted: '[{"set":"set","policy":"MutatingPolicy/m","effect":"exempted","message":"changes /spec/priorityClassName","exemption":{"set":"set","name":"x/e","reason":""}}]'
  - name: a merge keeps an empty list, which the API server drops later
    route: mutate
    setObjects: [{<<: *mpol, spec: {<<: *pods, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{initContainers: []}}"}}]}}]
    expect: {spec: {initContainers: []}}

  - name: a classic rule runs with each param, and its own message is the fallback
    setObjects:
      - &classic
        apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: c}
        spec:
          emitWarning: true
          rules:
            - &rule
              name: r
              match: {resources: {kinds: [Pod]}}
              celPreconditions: [{name: a, expression: "variables.from != ''"}]
              validate:
                message: not from here
                cel: &cel
                  paramKind: {apiVersion: v1, kind: ConfigMap}
                  paramRef: {selector: {}, parameterNotFoundAction: Allow}
                  variables: [{name: from, expression: params.data.from}]
                  expressions: [{expression: "variables.from == 'shop'"}]
                  auditAnnotations: [{key: from, valueExpression: string(variables.from)}, {key: fails, valueExpression: string(object.a)}]
    expect: {warnings: ["policy c.r: not from here"], c_from: "shop, unlabelled"}
  - name: a param that is named must exist
    setObjects:
      - <<: *classic
        spec: {emitWarning: true, rules: [{<<: *rule, validate: {cel: {<<: *cel, paramRef: {name: none, parameterNotFoundAction: Allow}}}}]}
    expect: {warnings: ["policy c.r: error in parameterized resource: no params found"]}
