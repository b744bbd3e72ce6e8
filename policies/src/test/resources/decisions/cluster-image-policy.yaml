shows:
  - &policy {apiVersion: policy.sigstore.dev/v1beta1, kind: ClusterImagePolicy, metadata: {name: p}}
  - &fail [{static: {action: fail, message: banned}}]
  - &pass [{static: {action: pass}}]
  - &banned {<<: *policy, spec: {images: [{glob: "example.com/bad/*"}], authorities: *fail}}
  - &allowed {<<: *policy, apiVersion: policy.sigstore.dev/v1alpha1, metadata: {name: q}, spec: {images: [{glob: "example.com/**"}, {glob: "*"}], authorities: *pass}}
  - &config {apiVersion: v1, kind: ConfigMap, metadata: {name: config-policy-controller}}
  - &bad {metadata: {name: web}, spec: {containers: [{name: a, image: "example.com/bad/app:1"}]}}
  - &other {object: {spec: {containers: [{name: a, image: "team/app"}]}}}
  - &denial {code: 403, message: "failed policy: p: spec.containers[0].image: example.com/bad/app:1 disallowed by static policy: banned"}
  - &labelled {<<: *policy, spec: {images: [{glob: "example.com/bad/*"}], authorities: *fail, match: [{version: v1, resource: pods, selector: {matchLabels: {tier: gold}}}]}}
  - &gold {<<: *bad, metadata: {labels: {tier: gold}}}
  - &account
    <<: *policy
    spec:
      images: [{glob: "**"}]
      authorities: *pass
      policy: {type: rego, includeSpec: true, includeTypeMeta: true, data: "package sigstore\nisCompliant { input.authorityMatches[\"authority-0\"].static; input.typemeta.kind == \"Pod\"; not input.spec.hostPID }"}
  - &hostPid {spec: {hostPID: true, containers: [{name: a, image: app}]}}
state: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {policy.sigstore.dev/include: "true"}}}]
setObjects: [*banned, *allowed]
request: {object: *bad}
cases:
  - {name: every policy that matches must pass, expect: *denial}
  - {name: one star stops at a slash, request: {object: {spec: {containers: [{image: example.com/bad/deeper/app}]}}}, expect: {}}
  - {name: a lone star is Docker Hub's library, request: {object: {spec: {containers: [{image: nginx}, {image: docker.io/library/redis}]}}}, expect: {}}
  - {name: a namespace must opt in, state: [], expect: {}}
  - {name: unless the set selects others, state: [], imagePolicyNamespaceSelector: {}, expect: *denial}
  - {name: an image that no policy matches is denied, request: *other, expect: {code: 403, message: "no matching policies: spec.containers[0].image: team/app"}}
  - name: or warned of
    setObjects: [*banned, {<<: *config, data: {no-match-policy: warn}}]
    request: *other
    expect: {warnings: ["no matching policies: spec.containers[0].image: team/app"]}
  - {name: or allowed, setObjects: [*banned, {<<: *config, data: {no-match-policy: allow}}], request: *other, expect: {}}
  - name: but never a name that cannot be parsed
    setObjects: [*banned, {<<: *config, data: {no-match-policy: allow}}]
    request: {object: {spec: {containers: [{image: "example.com/bad/../app"}]}}}
    expect: {code: 403, message: "could not parse reference: spec.containers[0].image: example.com/bad/../app"}
  - {name: an update that keeps its images is not held back, request: {operation: UPDATE, object: *bad, oldObject: *bad}, expect: {}}
  - {name: nor is a deletion, request: {operation: DELETE, object: null, oldObject: *bad}, expect: {}}
  - {name: nor a change of status, request: {operation: UPDATE, subResource: status, object: *bad, oldObject: {spec: {}}}, expect: {}}
  - name: a new debug container counts, even with an image that the Pod has
    request:
      operation: UPDATE
      subResource: ephemeralcontainers
      oldObject: *bad
      object: {spec: {containers: [{name: a, image: "example.com/bad/app:1"}], ephemeralContainers: [{name: a, image: "example.com/bad/app:1"}]}}
    expect: {code: 403, message: "failed policy: p: spec.ephemeralContainers[0].image: example.com/bad/app:1 disallowed by static policy: banned"}
  - name: a CronJob's template counts
    request:
      kind: {group: batch, version: v1, kind: CronJob}
      resource: {group: batch, version: v1, resource: cronjobs}
      object: {spec: {jobTemplate: {spec: {template: *bad}}}}
    expect: {code: 403, message: "failed policy: p: spec.jobTemplate.spec.template.spec.containers[0].image: example.com/bad/app:1 disallowed by static policy: banned"}
  - {name: match leaves other labels out, setObjects: [*labelled, *allowed], expect: {}}
  - {name: an update that comes to match is judged, setObjects: [*labelled, *allowed], request: {operation: UPDATE, object: *gold, oldObject: *bad}, expect: *denial}
  - {name: the policy's Rego sees the spec, setObjects: [*account], expect: {}}
  - name: so it judges an update of the spec
    setObjects: [*account]
    request: {operation: UPDATE, object: *hostPid, oldObject: {spec: {containers: [{name: a, image: app}]}}}
    expect: {code: 403, message: "failed policy: p: spec.containers[0].image: app policy is not compliant"}
  - {name: but no other update, setObjects: [*account], request: {operation: UPDATE, object: *hostPid, oldObject: {<<: *hostPid, metadata: {finalizers: [a]}}}, expect: {}}
  - name: a result with a warning is no pass
    setObjects: [{<<: *policy, spec: {images: [{glob: "**"}], authorities: *pass, policy: {type: rego, data: "package sigstore\nisCompliant[{\"result\": true, \"warning\": \"old\"}] { true }"}}}]
    expect: {code: 403, message: "failed policy: p: spec.containers[0].image: example.com/bad/app:1 warning: old"}
  - {name: a static authority needs no digest, route: mutate, expect: {}}
