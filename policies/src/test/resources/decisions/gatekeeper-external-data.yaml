shows:
  - &provider
    apiVersion: externaldata.gatekeeper.sh/v1beta1
    kind: Provider
    metadata: {name: p}
    spec:
      url: https://provider.example.com/check
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJjRENDQVJlZ0F3SUJBZ0lVTVhpVHJocWFkejY3TEx6eHpYQ1hQNXM0SVVBd0NnWUlLb1pJemowRUF3SXcKRFRFTE1Ba0dBMVVFQXd3Q1kyRXdJQmNOTWpZeE1qTXhNRFl5T1RJeVdoZ1BNakV5TmpFeU1EY3dOakk1TWpKYQpNQTB4Q3pBSkJnTlZCQU1NQW1OaE1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEUWdBRUh4NnpjQnFWCkYwSXlqby9jNExHazVTeFRJTHpyZUE3NmplQjJEMm4zVnpvVG5SaWVsMUZSVlFLbVJQK25oN2xlWmxFRTNwS3kKTGJHaUdrbHpEMmYrb3FOVE1GRXdIUVlEVlIwT0JCWUVGRkNWNDJRUGJsUGRlczlNaG9RRW5TdXhLelJPTUI4RwpBMVVkSXdRWU1CYUFGRkNWNDJRUGJsUGRlczlNaG9RRW5TdXhLelJPTUE4R0ExVWRFd0VCL3dRRk1BTUJBZjh3CkNnWUlLb1pJemowRUF3SURSd0F3UkFJZ0drMFFGY2ZIc1dmS3JaWmlOdWFxVXZyWnhvUFpyYnFuL3dxMnNqa2UKVWtRQ0lIZXgraXc0WWxYcVBXMzN6WnE2elB0L2NCcEJXSTVjWEo2ZCtTaldkSlVqCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
  - &template
    apiVersion: templates.gatekeeper.sh/v1
    kind: ConstraintTemplate
    metadata: {name: asks}
    spec:
      crd: {spec: {names: {kind: Asks}}}
      targets:
        - target: admission.k8s.gatekeeper.sh
          rego: |
            package asks

            violation[{"msg": json.marshal(external_data(input.review.object.spec))}] { true }
  - &constraint {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Asks, metadata: {name: c}}
  - &assign {apiVersion: mutations.gatekeeper.sh/v1, kind: Assign}
  - &pods [{groups: [""], versions: [v1], kinds: [Pod]}]
  - &images {applyTo: *pods, location: "spec.containers[name: *].image"}
  - &pin {<<: *assign, metadata: {name: m}, spec: {<<: *images, parameters: {assign: {externalData: {provider: p}}}}}
  - &sidecar {applyTo: *pods, location: "spec.containers[name: side]", parameters: {assign: {value: {name: side, image: s}}}}
  - &one {object: {kind: Pod, metadata: {name: web}, spec: {containers: [{name: x, image: a}]}}}
  - &two {object: {spec: {containers: [{name: x, image: a}, {name: z, image: b}]}}}
  - &a {idempotent: true, items: [{key: a, value: a1}]}
  - &s {idempotent: true, items: [{key: s, value: s1}]}
  - &partly {idempotent: true, items: [{key: a, value: a1}, {key: b, error: unknown}]}
setObjects: [*provider, *template, *constraint]
cases:
  - name: each key is sent once, and answered as often as it was given
    request: {object: {spec: {provider: p, keys: [b, a, b]}}}
    providerAnswers: {b a: {items: [{key: a, error: unsigned}, {key: b, value: {ok: true}}]}}
    expect: {code: 403, message: '[c] {"errors":[["a","unsigned"]],"responses":[["b",{"ok":true}],["b",{"ok":true}]],"status_code":200,"system_error":""}'}
  - name: an error under a key that was not sent is kept
    request: {object: {spec: {provider: p, keys: [a]}}}
    providerAnswers: {a: {items: [{key: "a:latest", error: unsigned}]}}
    expect: {code: 403, message: '[c] {"errors":[["a:latest","unsigned"]],"responses":[],"status_code":200,"system_error":""}'}
  - name: no keys need no call
    request: {object: {spec: {provider: p, keys: []}}}
    expect: {code: 403, message: '[c] {"errors":[],"responses":[],"status_code":0,"system_error":""}'}
  - name: a key that is no string makes the call undefined
    request: {object: {spec: {provider: p, keys: [1]}}}
    expect: {}
  - name: a failure never reaches the template
    request: {object: {spec: {provider: p, keys: [a]}}}
    expect: {code: 503, message: 'the answer of provider "p" of cluster "one" is unavailable: no answer', recorded: [undetermined]}
  - name: nor does an unknown provider
    request: {object: {spec: {provider: q, keys: [a]}}}
    expect: {code: 503, message: the external data provider that the policy names is not defined, recorded: [undetermined]}
  - name: a tenant calls its own provider at the configured address
    namespaces: [shop]
    providerAddresses: {p: "team.example.com:8443"}
    request: {object: {spec: {provider: p, keys: [a]}}}
    providerAnswers: {a: *a}
    expect: {code: 403, message: '[c] {"errors":[],"responses":[["a","a1"]],"status_code":200,"system_error":""}'}

  - name: a mutator sends all its fields at once, and never its own output
    route: mutate
    setObjects: [*provider, *pin]
    request: *two
    providerAnswers: {a b: {idempotent: true, items: [{key: a, value: b}, {key: b, value: c}]}}
    expect: {spec: {containers: [{name: x, image: b}, {name: z, image: c}]}}
  - name: a sidecar that an earlier mutator sets in every round is resolved once
    route: mutate
    setObjects: [*provider, *pin, {<<: *assign, metadata: {name: a}, spec: *sidecar}]
    request: *one
    providerAnswers: {a s: {idempotent: true, items: [{key: a, value: a1}, {key: s, value: s1}]}}
    expect: {spec: {containers: [{name: x, image: a1}, {name: side, image: s1}]}}
  - name: a sidecar that a later mutator adds once is resolved in the next round
    route: mutate
    setObjects:
      - *provider
      - *pin
      - <<: *assign
        metadata: {name: z}
        spec: {<<: *sidecar, parameters: {assign: {value: {name: side, image: s}}, pathTests: [{subPath: "spec.containers[name: side]", condition: MustNotExist}]}}
    request: *one
    providerAnswers: {a: *a, s: *s}
    expect: {spec: {containers: [{name: x, image: a1}, {name: side, image: s1}]}}
  - name: a constant that a later mutator writes stays
    route: mutate
    setObjects: [*provider, *pin, {<<: *assign, metadata: {name: z}, spec: {<<: *images, parameters: {assign: {value: c}}}}]
    request: *one
    providerAnswers: {a: *a}
    expect: {spec: {containers: [{name: x, image: c}]}}
  - name: two providers on one field converge
    route: mutate
    setObjects: [*provider, *pin, {<<: *pin, metadata: {name: z}}]
    request: *one
    providerAnswers: {a: *a, a1: {idempotent: true, items: [{key: a1, value: a2}]}}
    expect: {spec: {containers: [{name: x, image: a2}]}}
  - name: the user's name is the key for a field that is missing
    route: mutate
    setObjects: [*provider, {<<: *pin, spec: {applyTo: *pods, location: spec.owner, parameters: {assign: {externalData: {provider: p, dataSource: Username}}}}}]
    providerAnswers: {developer: {idempotent: true, items: [{key: developer, value: team-a}]}}
    expect: {spec: {owner: team-a}}
  - name: Fail refuses the request for a key's error
    route: mutate
    setObjects: [*provider, *pin]
    request: *one
    providerAnswers: {a: {idempotent: true, items: [{key: a, error: unknown}]}}
    expect: {code: 500, message: 'mutation for mutator Assign/m failed for Pod web: external data provider "p" reports: unknown'}
  - name: and for an answer that is not idempotent
    route: mutate
    setObjects: [*provider, *pin]
    request: *one
    providerAnswers: {a: {items: [{key: a, value: a1}]}}
    expect: {code: 500, message: 'mutation for mutator Assign/m failed for Pod web: external data provider "p" does not declare its response idempotent'}
  - name: and for a value that is no string
    route: mutate
    setObjects: [*provider, *pin]
    request: *one
    providerAnswers: {a: {idempotent: true, items: [{key: a, value: 1}]}}
    expect: {code: 500, message: 'mutation for mutator Assign/m failed for Pod web: external data provider "p" gave a value that is not a string'}
  - name: Ignore keeps the value of the key that failed
    route: mutate
    setObjects: [*provider, {<<: *pin, spec: {<<: *images, parameters: {assign: {externalData: {provider: p, failurePolicy: Ignore}}}}}]
    request: *two
    providerAnswers: {a b: *partly}
    expect: {spec: {containers: [{name: x, image: a1}, {name: z, image: b}]}}
  - name: UseDefault replaces it
    route: mutate
    setObjects: [*provider, {<<: *pin, spec: {<<: *images, parameters: {assign: {externalData: {provider: p, failurePolicy: UseDefault, default: d}}}}}]
    request: *two
    providerAnswers: {a b: *partly}
    expect: {spec: {containers: [{name: x, image: a1}, {name: z, image: d}]}}
  - name: an expanded object is mutated in its parent's user's name
    setObjects:
      - *provider
      - <<: *template
        spec:
          crd: {spec: {names: {kind: Asks}}}
          targets: [{target: admission.k8s.gatekeeper.sh, rego: "package asks\nviolation[{\"msg\": input.review.object.spec.owner}] { true }"}]
      - *constraint
      - {<<: *pin, spec: {applyTo: *pods, location: spec.owner, parameters: {assign: {externalData: {provider: p, dataSource: Username}}}}}
      - apiVersion: expansion.gatekeeper.sh/v1beta1
        kind: ExpansionTemplate
        metadata: {name: e}
        spec: {applyTo: [{groups: [apps], versions: [v1], kinds: [Deployment]}], templateSource: spec.template, generatedGVK: {group: "", version: v1, kind: Pod}}
    request:
      kind: {group: apps, version: v1, kind: Deployment}
      resource: {group: apps, version: v1, resource: deployments}
      object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {}}}}
    providerAnswers: {developer: {idempotent: true, items: [{key: developer, value: team-a}]}}
    expect: {code: 403, message: "[c] [Implied by e] team-a"}
