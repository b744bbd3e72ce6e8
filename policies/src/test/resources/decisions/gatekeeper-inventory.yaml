shows:
  - &template
    apiVersion: templates.gatekeeper.sh/v1
    kind: ConstraintTemplate
    metadata: {name: services}
    spec:
      crd: {spec: {names: {kind: Services}}}
      targets:
        - target: admission.k8s.gatekeeper.sh
          rego: |
            package services
            violation[{"msg": msg}] {
              found := {sprintf("%s/%s", [space, name]) | data.inventory.namespace[space].v1.Service[name]}
              msg := sprintf("sees %v", [sort(found)])
            }
  - &constraint {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Services, metadata: {name: c}}
setObjects:
  - *template
  - *constraint
  - apiVersion: config.gatekeeper.sh/v1alpha1
    kind: Config
    metadata: {name: config}
    spec:
      sync: {syncOnly: [{version: v1, kind: Service}, {version: v1, kind: Secret}]}
      match: [{excludedNamespaces: [hidden], processes: [sync]}]
state:
  - {apiVersion: v1, kind: Service, metadata: {name: a, namespace: shop}}
  - {apiVersion: v1, kind: Service, metadata: {name: b, namespace: lab}}
  - {apiVersion: v1, kind: Service, metadata: {name: c, namespace: hidden}}
  - {apiVersion: v1, kind: Service, metadata: {name: d, namespace: shop, deletionTimestamp: "2026-01-01T00:00:00Z"}}
cases:
  - name: what is synced, but for excluded namespaces and what is being deleted
    expect: &both {code: 403, message: '[c] sees ["lab/b", "shop/a"]'}
  - {name: a synced kind that the template cannot reach is not needed, unavailable: [Secret], expect: *both}
  - {name: a tenant sees its own, namespaces: [shop], expect: {code: 403, message: '[c] sees ["shop/a"]'}}
  - {name: a kind without objects is empty, state: [], expect: &empty {code: 403, message: "[c] sees []"}}
  - {name: so is one that nothing syncs, setObjects: [*template, *constraint], expect: *empty}
  - name: one that cannot be listed is not
    unavailable: [Service]
    expect: {code: 503, message: 'the inventory of v1 Service of cluster "one" is unavailable: timed out', recorded: [undetermined]}
  - name: a dryrun constraint blocks nothing, though it would deny what a Deployment implies
    unavailable: [Service]
    setObjects:
      - *template
      - {<<: *constraint, spec: {enforcementAction: dryrun}}
      - {apiVersion: syncset.gatekeeper.sh/v1alpha1, kind: SyncSet, metadata: {name: s}, spec: {gvks: [{version: v1, kind: Service}]}}
      - apiVersion: expansion.gatekeeper.sh/v1beta1
        kind: ExpansionTemplate
        metadata: {name: pods}
        spec:
          applyTo: [{groups: [apps], versions: [v1], kinds: [Deployment]}]
          templateSource: spec.template
          generatedGVK: {version: v1, kind: Pod}
          enforcementAction: deny
    expect: {recorded: [undetermined]}
