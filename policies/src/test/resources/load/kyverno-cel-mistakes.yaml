apiVersion: policies.kyverno.io/v1alpha1 #! error: apiVersion: "policies.kyverno.io/v1alpha1" is not supported; use one of policies.kyverno.io/v1, policies.kyverno.io/v1beta1
kind: NamespacedValidatingPolicy
metadata: {name: namespaced} #! warning: metadata: has no namespace, so the policy applies in "default"
spec:
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  evaluation: {mode: JSON} #! error: spec.evaluation.mode: NamespacedValidatingPolicy "namespaced" cannot run: it judges JSON payloads, and Fleetgate judges only requests to an API server
  validationActions: [Enforce] #! error: spec.validationActions[0]: "Enforce" is not supported; use one of Deny, Warn, Audit
  autogen: {podControllers: {controllers: [Deployment]}} #! warning: spec.autogen.podControllers.controllers[0]: has no effect, since it is none of cronjobs, daemonsets, deployments, jobs, replicasets, statefulsets
  matchConditions: [{name: c, expression: variables.a}] #! error: spec.matchConditions[0].expression: at 1:10 of the expression: undefined field 'a'
  variables: [{name: a, expression: "true"}]
  validations:
    - expression: "resource.Get('v1', 'secrets', 'other', 'a').size() > 0" #! error: spec.validations[0].expression: at 1:13 of the expression: found no matching overload for 'resource.Get' applied to '(string, string, string, string)'
    - expression: "authorizer == null" #! error: spec.validations[1].expression: at 1:1 of the expression: undeclared reference to 'authorizer' (in container '')
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: outside}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  variables:
    - {name: a, expression: "http.Client('').Get('https://example.com')"} #! error: spec.variables[0].expression: ValidatingPolicy "outside" cannot run: Fleetgate calls no service outside the cluster
    - {name: c, expression: "object.spec.http.Get == 'http.Get'"}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: creates}
spec: #! error: spec: ValidatingPolicy "creates" cannot run: Fleetgate creates no objects, so resource.Post must name the subjectaccessreviews of authorization.k8s.io/v1
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "resource.Post('v1', 'configmaps', 'a', {}).size() > 0"}]
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: existing}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  evaluation: {mutateExisting: {enabled: true}} #! error: spec.evaluation.mutateExisting: MutatingPolicy "existing" cannot run: Fleetgate changes only the object of a request
---
apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata: {name: reads, namespace: shop}
spec:
  policyRefs: [{kind: ValidatingPolicy, name: "*"}] #! error: spec.policyRefs[0].name: must be the whole name of one policy
  matchConditions: [{name: c, expression: "globalContext.Get('a') == null"}] #! error: spec.matchConditions: PolicyException "shop/reads" cannot run: an exception can read only the request and its Namespace, but it calls globalContext.Get
