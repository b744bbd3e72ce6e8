# A case gives the spec of an ImageValidatingPolicy, or of the kind that it names.
shared:
  - &pods {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]}
  - &attestors [{name: a, cosign: {key: {data: KEY_A}}}, {name: b, cosign: {key: {data: KEY_B}}}]
  - &signed
    matchConstraints: *pods
    matchImageReferences: [{glob: 'r.io/app:*'}, {expression: "image(ref).repository() in ['app', 'down']"}]
    attestors: *attestors
    attestations: [{name: bom, intoto: {type: cyclonedx}}]
    validations: [{expression: 'images.containers.all(i, verifyImageSignatures(i, [attestors.a]) > 0)', message: not signed}]
  - &metadata
    matchConstraints: *pods
    validations: [{expression: "object.spec.containers.all(c, image.GetMetadata(c.image).config.config.User != 'root')", message: runs as root}]
policyKind: ImageValidatingPolicy
spec: *signed
cases:
  - {name: a signed tag is pinned, images: ['r.io/app:a'], stored: ['r.io/app:a@sha256:1']}
  - {name: unsigned, images: ['r.io/app:unsigned'], denied: 'Policy p failed: not signed'}
  - {name: another signer, images: ['r.io/app:a', 'r.io/app:b'], denied: not signed}
  - {name: the namespaced kind, policyKind: NamespacedImageValidatingPolicy, images: ['r.io/app:b'], denied: not signed}
  - {name: an image that does not match has no signatures, images: ['r.io/app:a', nginx], denied: not signed}
  - {name: unless such images are skipped, annotations: &skip {fleetgate.dev/unmatched-images: Skip}, images: ['r.io/app:a', nginx], stored: ['r.io/app:a@sha256:1', nginx]}
  - {name: the policy is then skipped if none matches, annotations: *skip, spec: {<<: *signed, validations: [{expression: 'false'}]}, images: [nginx], rounds: 0}
  - {name: a glob without a host covers Docker Hub, annotations: *skip, spec: &short {<<: *signed, matchImageReferences: [{glob: 'nginx:*'}, {glob: 'r.io/*'}]}, images: ['docker.io/library/nginx:latest'], stored: ['docker.io/library/nginx:latest@sha256:0']}
  - {name: a path on Docker Hub is no host, annotations: *skip, spec: *short, images: ['docker.io/r.io/app:a'], rounds: 0}
  - {name: a host in capitals does not escape an expression, annotations: *skip, spec: {<<: *signed, matchImageReferences: [{expression: "ref.startsWith('r.io/')"}]}, images: ['R.IO/app:b'], denied: not signed}
  - {name: it has no signatures if it is asked for, spec: {<<: *signed, validations: [{expression: "verifyImageSignatures('nginx', [attestors.a]) == 0"}]}, images: [nginx], rounds: 0}
  - {name: a digest does not escape a glob for all tags, spec: {<<: *signed, matchImageReferences: [{glob: 'r.io/app:*'}]}, images: ['r.io/app@sha256:4'], denied: not signed}
  - {name: nor does another spelling, spec: {<<: *signed, matchImageReferences: [{glob: 'docker.io/library/*'}]}, images: [nginx], stored: ['nginx@sha256:0']}
  - {name: a tag that does not exist, images: ['r.io/app:gone'], denied: 'failed to get imagedata: MANIFEST_UNKNOWN'}
  - {name: all images are asked for together, images: ['r.io/app:a', 'r.io/app:both', 'r.io/app:scanned'], stored: ['r.io/app:a@sha256:1', 'r.io/app:both@sha256:3', 'r.io/app:scanned@sha256:6'], rounds: 2}
  - {name: an outage is no error value, spec: {<<: *signed, validations: [{expression: 'verifyImageSignatures(images.containers[0], [attestors.a]) > 0 || object.spec.none'}]}, images: ['r.io/down:a'], unavailable: true}
  - {name: a later webhook's image is verified, images: ['r.io/app:a'], later: ['r.io/app@sha256:4'], denied: not signed}
  - {name: a later webhook's tag lacks a digest, images: ['r.io/app:a'], later: ['r.io/app:a'], denied: 'missing digest for r.io/app:a'}
  - {name: a glob for one tag still matches after pinning, spec: {<<: *signed, matchImageReferences: [{glob: 'r.io/app:{a,b}'}]}, images: ['r.io/app:a'], stored: ['r.io/app:a@sha256:1']}

  - {name: an init container counts, images: ['r.io/app:a'], init: ['r.io/app:b'], denied: not signed}
  - {name: a signed one is pinned and one that does not match is left, images: ['r.io/app@sha256:1'], init: ['r.io/app:both', nginx], stored: ['r.io/app@sha256:1', 'r.io/app:both@sha256:3', nginx]}
  - {name: unless required is off, spec: {<<: *signed, validationConfigurations: {required: false}}, images: ['r.io/app@sha256:1'], init: ['r.io/app:b']}
  - name: or the policy has its own rule for it
    spec: {<<: *signed, validations: [{expression: 'images.containers.all(i, verifyImageSignatures(i, [attestors.a]) > 0)'}, {expression: 'images.initContainers.all(i, verifyImageSignatures(i, [attestors.b]) > 0)'}]}
    images: ['r.io/app@sha256:1']
    init: ['r.io/app@sha256:2']
  - {name: an ephemeral container counts, old: ['r.io/app@sha256:1'], images: ['r.io/app@sha256:1'], ephemeral: ['r.io/app:b'], denied: not signed}
  - {name: an older Pod can be debugged, old: ['r.io/app:b'], images: ['r.io/app:b'], ephemeral: ['r.io/app:a'], stored: ['r.io/app:b', 'r.io/app:a@sha256:1']}
  - {name: an update that keeps its images, old: ['r.io/down:a'], images: ['r.io/down:a'], rounds: 0}
  - {name: an old image is new to another container, old: ['r.io/app:b', 'r.io/app:a'], images: ['r.io/app:b', 'r.io/app:b'], denied: not signed}
  - {name: noNewViolations lets no unsigned image replace another, noNewViolations: true, old: ['r.io/app:b'], images: ['r.io/app:unsigned'], denied: not signed}
  - {name: nor join it for debugging, noNewViolations: true, old: ['r.io/app:b'], images: ['r.io/app:b'], ephemeral: ['r.io/app:unsigned'], denied: not signed}
  - name: a label that brings a Pod into scope has its images verified
    spec: &selected {<<: *signed, matchConstraints: {<<: *pods, objectSelector: {matchLabels: &prod {env: prod}}}}
    <<: &relabelled {labels: *prod, old: ['r.io/app:b'], images: ['r.io/app:b']}
    denied: not signed
  - {name: and pinned, spec: *selected, labels: *prod, old: ['r.io/app:a'], images: ['r.io/app:a'], stored: ['r.io/app:a@sha256:1']}
  - {name: also through a match condition, <<: *relabelled, spec: {<<: *signed, matchConditions: [{name: prod, expression: 'has(object.metadata.labels.env)'}]}, denied: not signed}
  - {name: or a validation, <<: *relabelled, spec: {<<: *signed, validations: [{expression: '!has(object.metadata.labels.env) || images.containers.all(i, verifyImageSignatures(i, [attestors.a]) > 0)', message: not signed}]}, denied: not signed}
  - {name: a validation that reads no image holds on update, <<: *relabelled, spec: {<<: *signed, validations: [{expression: '!has(object.metadata.labels.env)', message: no label}]}, denied: no label}
  - {name: any other label asks no registry, <<: *relabelled, spec: {<<: *signed, validations: [{expression: 'object.spec.containers.all(c, image.GetMetadata(c.image) != null && verifyImageSignatures(c.image, [attestors.a]) > 0)'}]}, rounds: 0}
  - name: an update does not shift an index
    spec: {<<: *signed, validations: [{expression: 'verifyImageSignatures(images.containers[1], [attestors.a]) > 0', message: not signed}]}
    old: ['r.io/app:a', 'r.io/app:a', 'r.io/app:a']
    images: ['r.io/app:a', 'r.io/app:b', 'r.io/app:both']
    denied: not signed
  - name: an index reads the whole list of an update
    spec: {<<: *signed, validations: [{expression: 'verifyImageSignatures(images.containers[1], [attestors.a]) > 0'}]}
    old: ['r.io/app:b', 'r.io/app:b']
    images: ['r.io/app:b', 'r.io/app:a']
    stored: ['r.io/app:b', 'r.io/app:a@sha256:1']

  - {name: without mutateDigest a tag is refused, spec: {<<: *signed, validationConfigurations: {mutateDigest: false}}, images: ['r.io/app:a'], denied: missing digest}
  - {name: unless verifyDigest is off too, spec: {<<: *signed, validationConfigurations: {mutateDigest: false, verifyDigest: false}}, images: ['r.io/app:a']}
  - {name: Audit changes nothing and misses no digest, spec: &audit {<<: *signed, validationActions: [Audit]}, images: ['r.io/app:a']}
  - {name: Audit records, spec: *audit, images: ['r.io/app:b'], recorded: not signed}
  - {name: a Deployment is pinned, kind: Deployment, images: ['r.io/app:a'], stored: ['r.io/app:a@sha256:1']}
  - {name: pinning Pods leaves a CronJob, annotations: &onlyPods {fleetgate.dev/pin-digests: Pods}, kind: CronJob, images: ['r.io/app:a']}
  - {name: and pins Pods, annotations: *onlyPods, images: ['r.io/app:a'], stored: ['r.io/app:a@sha256:1']}
  - name: an exception lifts both halves
    also: [{apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: e, namespace: shop}, spec: {policyRefs: [{kind: ImageValidatingPolicy, name: p}]}}]
    images: ['r.io/app:a']
    recorded: changes /spec/containers/0/image
  - name: an exception's image is left out
    also: &listed [{apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: e, namespace: shop}, spec: {policyRefs: [{kind: ImageValidatingPolicy, name: p}], images: ['r.io/app:b']}}]
    images: ['r.io/app:a', 'r.io/app:b']
    stored: ['r.io/app:a@sha256:1', 'r.io/app:b']
    recorded: image r.io/app:b is not verified
  - {name: and no other, also: *listed, images: ['r.io/app:b', 'r.io/app:unsigned'], denied: not signed}
  - {name: its tag can have its own digest, also: *listed, images: ['r.io/app:b@sha256:2'], recorded: is not verified}
  - {name: but not another, also: *listed, images: ['r.io/app:b@sha256:4'], denied: not signed}
  - name: an image volume is pinned
    spec: {<<: *signed, images: [{name: mounted, expression: 'object.spec.volumes.map(v, v.image.reference)'}], validations: [{expression: 'images.mounted.all(i, verifyImageSignatures(i, [attestors.a]) > 0)'}]}
    images: [nginx]
    beside: {volumes: [{name: data, image: {reference: 'r.io/app:a'}}]}
    stored: [nginx, {reference: 'r.io/app:a@sha256:1'}]
  - name: a custom resource's images
    spec: &tasks
      <<: *signed
      matchConstraints: {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [tasks]}]}
      images: [{name: steps, expression: 'object.spec.containers.map(c, c.image)'}]
      validations: [{expression: 'images.steps.all(i, verifyImageSignatures(i, [attestors.a]) > 0)', message: not signed}]
    kind: Task
    images: ['r.io/app:a']
    stored: ['r.io/app:a@sha256:1']
  - {name: a word that only equals an image gets no digest, spec: {<<: *tasks, matchImageReferences: []}, kind: Task, images: [nginx], beside: {selector: {image: {app: nginx}}}, stored: ['nginx@sha256:0', {app: nginx}]}
  - {name: and their update, spec: *tasks, kind: Task, old: ['r.io/app:b'], images: ['r.io/app:b', 'r.io/app@sha256:1']}

  - {name: the count of attestors, spec: {<<: *signed, validations: [{expression: 'images.containers.map(i, verifyImageSignatures(i, [attestors.a, attestors.b])) == [1, 2, 0]'}]}, images: ['r.io/app@sha256:1', 'r.io/app@sha256:3', 'r.io/app@sha256:4'], rounds: 1}
  - name: a key from a ConfigMap
    spec: {<<: *signed, variables: [{name: keys, expression: "resource.Get('v1', 'configmaps', 'shop', 'keys')"}], attestors: [{name: a, cosign: {key: {expression: variables.keys.data.shop}}}]}
    images: ['r.io/app@sha256:2']
  - name: a key that needs itself
    spec: {<<: *signed, attestors: [{name: a, cosign: {key: {expression: "string(verifyImageSignatures(images.containers[0], [attestors.a]))"}}}]}
    images: ['r.io/app@sha256:2']
    denied: cannot depend on a verification
  - name: keyless
    spec: {<<: *signed, attestors: [{name: a, cosign: {keyless: {identities: [{issuer: 'https://other.example', subject: x}, {issuer: 'https://ci.example', subjectRegExp: '^https://git.example/shop/'}]}}}]}
    images: ['r.io/app@sha256:5']
  - name: an attestation's payload
    spec: &bom
      <<: *signed
      validations:
        - {expression: 'images.containers.all(i, verifyAttestationSignatures(i, attestations.bom, [attestors.a]) == 1)', message: no bill}
        - {expression: "images.containers.all(i, extractPayload(i, attestations.bom).predicate.bomFormat == 'CycloneDX')"}
    images: ['r.io/app:scanned']
    stored: ['r.io/app:scanned@sha256:6']
  - {name: a missing attestation, spec: *bom, images: ['r.io/app:a'], denied: no bill}
  - {name: a payload that nobody verified, spec: {<<: *signed, validations: [{expression: 'extractPayload(images.containers[0], attestations.bom) != null'}]}, images: ['r.io/app:scanned'], denied: before verifying}
  - name: an image whose data decides is pinned too
    spec: {<<: *signed, validations: [{expression: 'getImageData(images.containers[0]).manifest.layers.map(layer, layer.size).sum() == 7'}]}
    images: ['r.io/app:a']
    stored: ['r.io/app:a@sha256:1']

  - {name: GetMetadata, policyKind: ValidatingPolicy, spec: *metadata, images: ['r.io/app:a', 'r.io/app:both', 'r.io/app:b'], denied: runs as root, rounds: 2}
  - {name: GetMetadata in an outage, policyKind: ValidatingPolicy, spec: *metadata, images: ['r.io/down:a'], unavailable: true}
  - name: GetMetadata in a mutation
    policyKind: MutatingPolicy
    spec: {matchConstraints: *pods, mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'replace', path: '/spec/containers/0/image', value: image.GetMetadata(object.spec.containers[0].image).resolvedImage}]"}}]}
    images: ['r.io/app:multi']
    stored: ['r.io/app:multi@sha256:8']
