apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: Shouting #! error: metadata.name: must be lower-case letters, digits, '-' and '.'
spec:
  failurePolicy: fail #! error: spec.failurePolicy: "fail" is not supported; use one of Fail, Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: ["*", apps] #! error: spec.matchConstraints.resourceRules[0].apiGroups: '*' already covers the other items; it must stand alone
        apiVersions: [] #! error: spec.matchConstraints.resourceRules[0].apiVersions: needs at least one item
        operations: [CREATE]
        resources: [pods/*, pods/exec] #! error: spec.matchConstraints.resourceRules[0].resources: an earlier wildcard already covers pods/exec
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: [v1]
        operations: [DELETE]
        resources: [validatingwebhookconfigurations] #! warning: spec.matchConstraints.resourceRules[1].resources[0]: the API server never sends these to a webhook, so keep a policy for them in the cluster itself
        resourceNames: [a/b] #! error: spec.matchConstraints.resourceRules[1].resourceNames[0]: no object can have this name
    objectSelector:
      matchLabels:
        enabled: true #! error: spec.matchConstraints.objectSelector.matchLabels.enabled: must be a string; put it in quotes
        team: a,b #! error: spec.matchConstraints.objectSelector.matchLabels.team: "a,b" is not a valid label value
  variables:
    - {name: in, expression: "1"} #! error: spec.variables[0].name: "in" is not a valid CEL identifier
  validations:
    - expression: |
        true &&
          objekt.spec == null #! error: spec.validations[0].expression: at 2:3 of the expression: undeclared reference to 'objekt' (in container '')
      mesage: typo #! warning: spec.validations[0].mesage: unknown key; did you mean "message"?
    - message: nothing to check #! error: spec.validations[1].expression: is required
