# A case gives an item of verifyImages, or a whole rule, spec or list of policies.
shared:
  - &a {keys: {publicKeys: KEY_A}}
  - &b {keys: {publicKeys: KEY_B}}
  - &all {imageReferences: ['r.io/*']}
  - &byA {<<: *all, attestors: [{entries: [*a]}]}
  - &pods {any: [{resources: {kinds: [Pod]}}]}
  - &policy {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}
  - &rule {name: r, match: *pods, verifyImages: [*byA]}
  - &keys [{name: keys, configMap: {name: keys, namespace: shop}}]
  - &ci {issuer: 'https://ci.example', subject: 'https://git.example/shop/*'}
  - &scan {type: 'https://example.com/scan', attestors: [{entries: [*a]}], conditions: [{all: [{key: '{{ critical }}', operator: Equals, value: 0, message: 'it has {{ critical }}'}]}]}
item: *byA
cases:
  - {name: a signed tag is pinned, images: ['r.io/app:a'], stored: ['r.io/app:a@sha256:1']}
  - {name: a signed digest is left alone, images: ['r.io/app@sha256:1']}
  - {name: another registry is not asked, images: ['down.io/app:a'], rounds: 0}
  - {name: unsigned, images: ['r.io/app:unsigned'], denied: 'failed to verify image r.io/app:unsigned: .attestors[0].entries[0].keys: no signatures found'}
  - {name: another signer, images: ['r.io/app:b'], denied: 'keys: no matching signatures'}
  - {name: a tag that does not exist, images: ['r.io/app:gone'], denied: 'failed to verify image r.io/app:gone: MANIFEST_UNKNOWN'}
  - {name: the digest counts and not the tag beside it, images: ['r.io/app:a@sha256:4'], denied: 'failed to verify image r.io/app@sha256:4'}
  - {name: an init container, images: ['r.io/app:a'], init: ['r.io/app:unsigned'], denied: 'r.io/app:unsigned'}
  - {name: an ephemeral container is pinned, old: ['r.io/app:unsigned'], images: ['r.io/app:unsigned'], ephemeral: ['r.io/app:a'], stored: ['r.io/app:unsigned', 'r.io/app:a@sha256:1']}
  - {name: an ephemeral container is verified, old: ['r.io/app:unsigned'], images: ['r.io/app:unsigned'], ephemeral: ['r.io/app:unsigned'], denied: no signatures found}
  - {name: all images are asked for together, images: ['r.io/app:a', 'r.io/app:both', 'r.io/app:scanned'], stored: ['r.io/app:a@sha256:1', 'r.io/app:both@sha256:3', 'r.io/app:scanned@sha256:6'], rounds: 2}
  - {name: an outage is no denial, images: ['r.io/down:a'], unavailable: true}
  - {name: nor is it ignored, spec: {failurePolicy: Ignore, rules: [*rule]}, images: ['r.io/down:a'], unavailable: true}
  - {name: an ignored error hides no other image, spec: {failurePolicy: Ignore, rules: [*rule]}, images: ['NOT AN IMAGE', 'r.io/app@sha256:4'], denied: no signatures found}
  - {name: an invalid name is an error, images: ['NOT AN IMAGE'], denied: invalid image}
  - {name: Docker Hub's names are completed, item: {<<: *byA, imageReferences: ['docker.io/nginx*']}, images: [nginx], stored: ['docker.io/nginx:latest@sha256:0']}

  - {name: a later webhook's image is verified, images: ['r.io/app:a'], later: ['r.io/app@sha256:4'], denied: no signatures found}
  - {name: a later webhook's tag lacks a digest, images: ['r.io/app:a'], later: ['r.io/app:a'], denied: 'missing digest for r.io/app:a'}
  - name: it runs after a rule that rewrites the registry
    spec: {rules: [*rule]}
    also: [{<<: *policy, metadata: {name: z}, spec: {rules: [{name: mirror, match: *pods, mutate: {patchStrategicMerge: {spec: {containers: [{name: c0, image: 'r.io/app:a'}]}}}}]}}]
    images: ['r.io/app:unsigned']
    stored: ['r.io/app:a@sha256:1']
  - name: a precondition on the tag is not escaped by pinning
    rule: {<<: *rule, preconditions: {all: [{key: '{{ request.object.spec.containers[0].image }}', operator: Equals, value: '*:unsigned'}]}}
    images: ['r.io/app:unsigned']
    denied: no signatures found

  - {name: an update that keeps its images, old: ['r.io/down:a', 'NOT AN IMAGE'], images: ['r.io/down:a', 'NOT AN IMAGE'], rounds: 0}
  - {name: an update of one image, old: ['r.io/app:unsigned', 'r.io/app:b'], images: ['r.io/app:unsigned', 'r.io/app:a'], stored: ['r.io/app:unsigned', 'r.io/app:a@sha256:1']}
  - {name: an old image is new to another container, old: ['r.io/app:unsigned', 'r.io/app:a'], images: ['r.io/app:unsigned', 'r.io/app:unsigned'], denied: no signatures found}
  - {name: noNewViolations lets no unattested image replace another, noNewViolations: true, item: {<<: *all, attestations: [*scan]}, old: ['r.io/app:b'], images: ['r.io/app:unsigned'], denied: attestions not found}
  - name: a label that brings a Pod into scope has its images verified
    rule: {<<: *rule, match: {any: [{resources: {kinds: [Pod], selector: {matchLabels: &inProd {env: prod}}}}]}}
    <<: &relabelled {labels: *inProd, old: ['r.io/app:b'], images: ['r.io/app:b']}
    denied: no matching signatures
  - {name: also through a precondition, <<: *relabelled, rule: {<<: *rule, preconditions: {all: [{key: "{{ request.object.metadata.labels.env || '' }}", operator: Equals, value: prod}]}}, denied: no matching signatures}
  - {name: any other label asks no registry, <<: *relabelled, rounds: 0}

  - {name: a pattern of tags covers a pinned image, item: {<<: *byA, imageReferences: ['r.io/app:*']}, images: ['r.io/app:a@sha256:4'], denied: no signatures found}
  - {name: and a digest alone, item: {<<: *byA, imageReferences: ['r.io/app:*']}, images: ['r.io/app@sha256:4'], denied: no signatures found}
  - {name: and a host in capitals, images: ['R.IO/app:unsigned'], denied: no signatures found}
  - {name: and the default port, images: ['r.io:443/app:a'], unavailable: true}
  - {name: and a port with a leading zero, images: ['r.io:0443/app:a'], unavailable: true}
  - {name: and the host that serves Docker Hub, item: {<<: *byA, imageReferences: ['docker.io/*']}, images: [registry-1.docker.io/shop/app], unavailable: true}
  - {name: and Docker Hub's other name, item: {<<: *byA, imageReferences: ['docker.io/nginx*']}, images: [index.docker.io/library/nginx], stored: ['index.docker.io/library/nginx:latest@sha256:0']}
  - {name: a skipped image is left alone, item: &skipping {<<: *byA, skipImageReferences: ['*:unsigned']}, images: ['r.io/app:unsigned'], rounds: 0}
  - {name: a skipped tag with its own digest, item: *skipping, images: ['r.io/app:unsigned@sha256:4']}
  - {name: a skipped tag with another digest, item: *skipping, images: ['r.io/app:unsigned@sha256:2'], denied: no matching signatures}

  - {name: without mutateDigest a tag is refused, item: {<<: *byA, mutateDigest: false}, images: ['r.io/app:a'], denied: 'missing digest for r.io/app:a'}
  - {name: unless verifyDigest is off too, item: &unpinned {<<: *byA, mutateDigest: false, verifyDigest: false, required: false}, images: ['r.io/app:a']}
  - {name: the tag is then still verified, item: *unpinned, images: ['r.io/app:b'], denied: no matching signatures}
  - {name: a rule that only pins, item: &pinning {<<: *all, required: false}, images: ['r.io/app:unsigned'], stored: ['r.io/app:unsigned@sha256:4']}
  - {name: it cannot pin what does not exist, item: *pinning, images: ['r.io/app:gone'], denied: failed to update digest}
  - {name: required without attestors needs another rule, item: *all, images: ['r.io/app:a'], denied: 'unverified image r.io/app@sha256:1'}
  - {name: which another policy can be, item: *all, also: &other [{<<: *policy, metadata: {name: q}, spec: {rules: [*rule]}}], images: ['r.io/app:a'], stored: ['r.io/app:a@sha256:1']}
  - {name: if it does verify the image, item: *all, also: *other, images: ['r.io/app:b'], denied: unverified image}

  - {name: all entries must sign, item: &both {<<: *all, attestors: [{entries: [*a, *b]}]}, images: ['r.io/app:a'], denied: '.attestors[0].entries[1].keys'}
  - {name: they are asked together, item: *both, images: ['r.io/app@sha256:3'], rounds: 1}
  - {name: a count, item: {<<: *all, attestors: [{count: 1, entries: [*a, *b]}]}, images: ['r.io/app@sha256:2']}
  - {name: a count that is met despite an outage, item: {<<: *all, attestors: [{count: 1, entries: [{<<: *a, repository: r.io/down}, *b]}]}, images: ['r.io/app@sha256:2']}
  - {name: a count that an outage leaves open, item: {<<: *all, attestors: [{count: 1, entries: [{<<: *a, repository: r.io/down}, *b]}]}, images: ['r.io/app@sha256:1'], unavailable: true}
  - {name: each key of a text counts, item: {<<: *all, attestors: [{entries: [{keys: {publicKeys: KEY_AKEY_B}}]}]}, images: ['r.io/app:a'], denied: 'entries[1].keys'}
  - {name: also towards a count, item: {<<: *all, attestors: [{count: 2, entries: [{keys: {publicKeys: KEY_AKEY_B}}]}]}, images: ['r.io/app@sha256:3']}
  - {name: all sets must hold, item: {<<: *all, attestors: [{entries: [*a]}, {entries: [*b]}]}, images: ['r.io/app:a'], denied: '.attestors[1].entries[0]'}
  - {name: a nested set, item: &nested {<<: *all, attestors: [{count: 1, entries: [{keyless: *ci}, {attestor: {entries: [*a, *b]}}]}]}, images: ['r.io/app@sha256:3']}
  - {name: a nested set that fails, item: *nested, images: ['r.io/app:a'], denied: '.attestors[0].entries[1].attestor.entries[1].keys'}
  - {name: annotations, item: &prod {<<: *byA, annotations: {env: prod}}, images: ['r.io/app@sha256:1']}
  - {name: annotations that are missing, item: *prod, images: ['r.io/app@sha256:3'], denied: no matching signatures}
  - {name: keyless, item: {<<: *all, attestors: [{entries: [{keyless: {<<: *ci, additionalExtensions: {githubWorkflowRef: 'refs/heads/*'}}}]}]}, images: ['r.io/app@sha256:5']}
  - {name: keyless with another extension, item: {<<: *all, attestors: [{entries: [{keyless: {<<: *ci, additionalExtensions: {githubWorkflowRef: 'refs/tags/*'}}}]}]}, images: ['r.io/app@sha256:5'], denied: 'keyless: no matching'}
  - {name: the older key, item: {image: 'r.io/*', key: KEY_A}, images: ['r.io/app:b'], denied: no matching signatures}
  - {name: the older identity, item: {image: 'r.io/*', <<: *ci}, images: ['r.io/app@sha256:5']}
  - {name: a key in a Secret, item: {<<: *all, attestors: [{entries: [{keys: {secret: {name: key, namespace: shop}}}, {keys: {publicKeys: 'k8s://shop/key'}}]}]}, images: ['r.io/app@sha256:3']}
  - name: a key in a ConfigMap
    rule: {<<: *rule, context: *keys, verifyImages: [{<<: *all, attestors: [{entries: [{keys: {publicKeys: '{{ keys.data.{{ request.namespace }} }}'}}]}]}]}
    images: ['r.io/app@sha256:2']
  - name: an empty key verifies nothing
    rule: {<<: *rule, context: *keys, verifyImages: [{<<: *all, attestors: [{entries: [{keys: {publicKeys: '{{ keys.data.empty }}'}}]}]}]}
    images: ['r.io/app@sha256:2']
    denied: no matching signatures
  - name: a variable cannot name a Secret
    rule: {<<: *rule, context: *keys, verifyImages: [{<<: *all, attestors: [{entries: [{keys: {publicKeys: '{{ keys.data.url }}'}}]}]}]}
    images: ['r.io/app@sha256:3']
    denied: no matching signatures
  - name: an empty subject matches nobody
    rule: {<<: *rule, context: *keys, verifyImages: [{<<: *all, attestors: [{entries: [{keyless: {issuer: '*', subjectRegExp: '{{ keys.data.empty }}'}}]}]}]}
    images: ['r.io/app@sha256:5']
    denied: needs an issuer and a subject
  - name: an empty certificate does not stand for its whole CA
    rule: {<<: *rule, context: *keys, verifyImages: [{<<: *all, attestors: [{entries: [{certificates: {cert: '{{ keys.data.empty }}', certChain: '{{ keys.data.shop }}'}}]}]}]}
    images: ['r.io/app@sha256:5']
    denied: certificate gave no text
  - name: a missing variable is an error
    rule: {<<: *rule, context: *keys, verifyImages: [{<<: *all, attestors: [{entries: [{keys: {publicKeys: '{{ keys.data.none }}'}}]}]}]}
    images: ['r.io/app:a']
    denied: failed to substitute variables

  - {name: an attestation, item: &scanned {<<: *all, attestations: [*scan]}, images: ['r.io/app:scanned'], stored: ['r.io/app:scanned@sha256:6']}
  - {name: a missing attestation, item: *scanned, images: ['r.io/app:a'], denied: 'verifiedCount: 0, requiredCount: 1, error: .attestations[0].attestors[0].entries[0].keys: attestions not found for predicate type https://example.com/scan'}
  - {name: every statement must meet the conditions, item: *scanned, images: ['r.io/app:rescanned'], denied: 'attestation checks failed for r.io/app@sha256:7 and predicate https://example.com/scan: it has 2'}
  - {name: an attestation without attestors takes the image's, item: {<<: *byA, attestations: [{predicateType: 'https://example.com/scan'}]}, images: ['r.io/app@sha256:6']}
  - {name: the older key signs the attestations alone, item: {image: 'r.io/*', key: KEY_A, attestations: [{predicateType: 'https://example.com/scan'}]}, images: ['r.io/app@sha256:7']}
  - name: conditions see the image, and a predicate cannot replace the request
    item: {<<: *all, attestations: [{<<: *scan, conditions: [{all: [{key: '{{ request.namespace }} {{ image.reference }} {{ image.digest }}', operator: Equals, value: 'shop r.io/app:scanned sha256:6'}]}]}]}
    images: ['r.io/app:scanned']
    stored: ['r.io/app:scanned@sha256:6']
  - name: nor a context entry, but it adds to the image
    rule: {<<: *rule, context: *keys, verifyImages: [{<<: *all, attestations: [{<<: *scan, conditions: [{all: [{key: '{{ keys.data.empty }}{{ image.scanner }}', operator: Equals, value: v2}]}]}]}]}
    images: ['r.io/app@sha256:6']
  - name: validate reads named attestations
    item:
      <<: *all
      attestations: [{<<: *scan, name: scan}, {name: bom, type: 'https://cyclonedx.org/bom', attestors: [{entries: [*a]}]}]
      validate: {message: '{{ bom.bomFormat }} with {{ scan.critical }}', deny: {conditions: {all: [{key: '{{ bom.bomFormat }}', operator: NotEquals, value: SPDX}]}}}
    images: ['r.io/app:scanned']
    denied: 'validation in verifyImages failed: CycloneDX with 0'

  - {name: Audit records and changes nothing, item: &audit {<<: *byA, failureAction: Audit}, images: ['r.io/app:b'], recorded: no matching signatures}
  - {name: Audit misses no digest that Enforce would add, item: *audit, images: ['r.io/app:a']}
  - {name: nor does a cluster that is observed, observe: true, images: ['r.io/app:a']}
  - {name: an outage does not block for Audit, item: *audit, images: ['r.io/down:a'], recorded: unavailable}
  - name: an exception lifts both halves
    also: [{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e, namespace: shop}, spec: {match: *pods, exceptions: [{policyName: p, ruleNames: [r]}]}}]
    images: ['r.io/app:a', 'r.io/app:b']
    recorded: no matching signatures
  - name: only the first rule that applies counts under applyRules One
    spec: {applyRules: One, rules: [{<<: *rule, name: other, verifyImages: [{<<: *byA, imageReferences: ['x.io/*']}]}, *rule, {<<: *rule, name: s, verifyImages: [*both]}]}
    images: ['r.io/app:a']
    stored: ['r.io/app:a@sha256:1']

  - {name: a Deployment is pinned, kind: Deployment, images: ['r.io/app:a'], stored: ['r.io/app:a@sha256:1']}
  - {name: a CronJob is verified, kind: CronJob, images: ['r.io/app:b'], denied: autogen-cronjob-r}
  - {name: a ReplicaSet with a controller is not pinned, kind: ReplicaSet, images: ['r.io/app:a']}
  - {name: pinning Pods leaves a Deployment, annotations: &onlyPods {fleetgate.dev/pin-digests: Pods}, kind: Deployment, images: ['r.io/app:a']}
  - {name: but verifies it, annotations: *onlyPods, kind: Deployment, images: ['r.io/app:b'], denied: no matching signatures}
  - {name: and pins its Pods, annotations: *onlyPods, images: ['r.io/app:a'], stored: ['r.io/app:a@sha256:1']}
  - name: an extractor
    rule: &tasks {<<: *rule, match: {any: [{resources: {kinds: [example.com/v1/Task]}}]}, imageExtractors: {Task: [{path: /spec/containers/*/image}]}}
    kind: Task
    images: ['r.io/app:both', 'r.io/app:a']
    stored: ['r.io/app:both@sha256:3', 'r.io/app:a@sha256:1']
  - name: an extractor with a jmesPath
    rule: {<<: *tasks, verifyImages: [*unpinned], imageExtractors: {Task: [{path: /spec/containers/*, value: image, key: name, jmesPath: "trim_prefix(@, 'docker://')"}]}}
    kind: Task
    images: ['docker://r.io/app:b']
    denied: 'failed to verify image r.io/app:b'

  - name: imageRegistry reads the platform of an index
    rule: &shows
      name: r
      match: *pods
      context: [{name: data, imageRegistry: {reference: '{{ request.object.spec.containers[0].image }}'}}]
      validate: {message: '{{ data.resolvedImage }} {{ data.identifier }} {{ data.configData.config.User }} {{ length(data.manifestList.manifests) }}', deny: {conditions: [{key: '{{ data.registry }}', operator: Equals, value: r.io}]}}
    images: ['r.io/app:multi']
    denied: 'r.io/app@sha256:8 multi multi 1'
  - {name: imageRegistry of a missing image is an error, rule: *shows, images: ['r.io/app:gone'], denied: failed to fetch image descriptor}
  - name: a default does not cover an outage, and a loop asks for all images together
    rule:
      name: r
      match: *pods
      validate:
        foreach:
          - list: request.object.spec.containers
            context: [{name: data, imageRegistry: {reference: '{{ element.image }}', jmesPath: configData.config}}, {name: user, variable: {jmesPath: data.User, default: app}}]
            deny: {conditions: [{key: '{{ user }}', operator: Equals, value: root}]}
    images: ['r.io/app:a', 'r.io/app:both', 'r.io/down:a']
    unavailable: true
    rounds: 2
