apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: p}
spec:
  validationFailureAction: Enforced #! error: spec.validationFailureAction: "Enforced" is not supported; use one of Enforce, Audit
  validationFailureActionOverrides:
    - {action: Audit, namespaces: [dev]}
    - {action: Enforce, namespaces: [dev]} #! error: spec.validationFailureActionOverrides[1].namespaces: an earlier override gives "dev" the other action
  admission: false #! error: spec.admission: is false, and so is background, so the policy would never run
  background: false
  failurePolicy: Fail #! error: spec.failurePolicy: is also given in webhookConfiguration; keep only that one
  webhookConfiguration: {failurePolicy: Ignore}
  rules:
    - name: a
      match: &pods {any: [{resources: {kinds: [Pod]}}]}
      precondition: {} #! warning: spec.rules[0].precondition: unknown key; did you mean "preconditions"?
      validate: {deny: {}, pattern: {kind: Pod}} #! error: spec.rules[0].validate: needs exactly one of pattern, anyPattern, deny, foreach, podSecurity, cel
    - name: a #! error: spec.rules[1].name: "a" is used twice #! error: spec.rules[1]: needs exactly one of validate, mutate and verifyImages
      match: *pods
    - name: variables
      match: *pods
      context:
        - {name: request, variable: {value: 1}} #! error: spec.rules[2].context[0].name: "request" is one of Kyverno's own variables
        - {name: limit, variable: {default: 1}} #! error: spec.rules[2].context[1].variable: needs a value or a jmesPath
      validate:
        message: '{{ limt }} \{{ escaped }}' #! error: spec.rules[2].validate.message: no context entry defines "limt"; did you mean "limit"?
        pattern:
          metadata:
            name: '{{ element.name }}' #! error: spec.rules[2].validate.pattern.metadata.name: the variable "element" exists only inside foreach
            labels: {a: true} #! error: spec.rules[2].validate.pattern.metadata.labels.a: must be a string; put it in quotes #! warning: spec.rules[2].validate.pattern.metadata.labels.a: is ignored, as in Kyverno, because it is not a string; put it in quotes
    - name: everything
      match: {any: [{resources: {kinds: ['*']}}]}
      celPreconditions: [{name: a, expression: "true"}] #! error: spec.rules[3].celPreconditions: works only with validate.cel; use preconditions
      validate: {pattern: {spec: {a: b}}} #! error: spec.rules[3].validate.pattern: may hold only metadata, since the rule matches every kind
---
apiVersion: kyverno.io/v2beta1
kind: Policy
metadata: #! warning: metadata: has no namespace, so the Policy applies in "default"
  name: q
  annotations:
    pod-policies.kyverno.io/autogen-controllers: Deployment,Jobs #! warning: metadata.annotations.pod-policies.kyverno.io/autogen-controllers: no rule is generated for "Jobs"; did you mean "Job"?
spec: {rules: [{name: r, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {deny: {}}}]}
---
apiVersion: kyverno.io/v2
kind: PolicyException
metadata:
  name: e
  labels: {cleanup.kyverno.io/ttl: 14d} #! error: metadata.labels.cleanup.kyverno.io/ttl: a duration counts from metadata.creationTimestamp, which is missing or is no time; add it, or write a date such as 2030-01-31
spec:
  exceptions: [{policyName: p, ruleNames: [a]}]
  match: {any: [{resources: {kinds: [Pod], namespace: [a]}}]} #! error: spec.match.any[0].resources.namespace: unknown key; did you mean "namespaces"?
  condition: {} #! error: spec.condition: unknown key; did you mean "conditions"?
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: runs-anyway}
spec:
  rules:
    - name: a
      match: {any: [{resources: {kinds: [Service]}}]}
      validate: {foreach: []} #! warning: spec.rules[0].validate.foreach: is empty, so it checks nothing
    - name: b
      match: {any: [{resources: {kinds: [Service]}}]}
      validate:
        cel:
          expressions: [{expression: 'false', messageExpression: object.kind}] #! warning: spec.rules[1].validate.cel.expressions[0].messageExpression: is ignored, since it does not compile: must evaluate to string but got dyn
