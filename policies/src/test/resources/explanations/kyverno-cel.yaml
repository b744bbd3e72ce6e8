parts:
  - &vpol {apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: p}}
  - &spec
    matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
    validations: [{expression: 'false'}]
cases:
  - {setObjects: [{<<: *vpol, spec: {<<: *spec, evaluation: {admission: {enabled: false}}}}], why: its evaluation.admission is not enabled}
  - {setObjects: [{<<: *vpol, spec: {<<: *spec, matchConditions: [{name: c, expression: 'false'}]}}], why: matchCondition c is false}
  - {setObjects: [{<<: *vpol, kind: NamespacedValidatingPolicy, metadata: {name: p, namespace: lab}, spec: *spec}], why: it applies only in namespace lab}
