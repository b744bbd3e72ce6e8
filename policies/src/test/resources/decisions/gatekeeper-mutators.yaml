route: mutate
shows:
  - &assign {apiVersion: mutations.gatekeeper.sh/v1, kind: Assign}
  - &pods [{groups: [""], versions: [v1], kinds: [Pod]}]
  - &first
    <<: *assign
    metadata: {name: a}
    spec: {applyTo: *pods, location: spec.x, parameters: {assign: {value: 1}}}
cases:
  - name: of two that write one field, the later name wins
    setObjects: [{<<: *assign, metadata: {name: b}, spec: {applyTo: *pods, location: spec.x, parameters: {assign: {value: 2}}}}, *first]
    expect: {spec: {x: 2}}
  - name: a later one feeds an earlier one in the next pass
    setObjects:
      - {<<: *assign, metadata: {name: a}, spec: {applyTo: *pods, location: "spec.containers[name: *].tty", parameters: {assign: {value: true}}}}
      - {<<: *assign, metadata: {name: b}, spec: {applyTo: *pods, location: "spec.containers[name: side].image", parameters: {assign: {value: side}}}}
    expect: {spec: {containers: [{name: side, image: side, tty: true}]}}
  - name: the namespace comes from the request
    setObjects: [{<<: *assign, metadata: {name: a}, spec: {applyTo: *pods, location: spec.x, parameters: {assign: {fromMetadata: {field: namespace}}}}}]
    expect: {spec: {x: shop}}
  - {name: and is not itself a change, setObjects: [*first], request: {object: {spec: {x: 1}}}, expect: {}}
  - {name: a CONNECT is never patched, setObjects: [*first], request: {operation: CONNECT}, expect: {}}
  - {name: a shadow set patches nothing, setObjects: [*first], mode: shadow, expect: {recorded: [shadow]}}
  - name: a Config excludes from mutation
    setObjects:
      - *first
      - apiVersion: config.gatekeeper.sh/v1alpha1
        kind: Config
        metadata: {name: config}
        spec: {match: [{excludedNamespaces: [shop], processes: [mutation-webhook]}]}
    expect: {}
  - name: two that disagree on a field's type are both off
    setObjects:
      - {<<: *assign, metadata: {name: a}, spec: {applyTo: *pods, location: spec.x.p, parameters: {assign: {value: 1}}}}
      - {<<: *assign, metadata: {name: b}, spec: {applyTo: *pods, location: "spec.x[name: p].q", parameters: {assign: {value: 1}}}}
    expect: {}
