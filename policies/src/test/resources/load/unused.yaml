apiVersion: admissionregistration.k8s.io/v1 #! warning: not used: ValidatingAdmissionPolicy "max-replicas" has no binding or constraint
kind: ValidatingAdmissionPolicy
metadata: {name: max-replicas}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  validations: [{expression: "object.spec.replicas < 5"}]
---
apiVersion: admissionregistration.k8s.io/v1 #! warning: not used: ValidatingAdmissionPolicyBinding "b" names ValidatingAdmissionPolicy "max-replica", which is not defined; did you mean "max-replicas"?
kind: ValidatingAdmissionPolicyBinding
metadata: {name: b}
spec: {policyName: max-replica, validationActions: [Deny]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a-param}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}} #! warning: not used: Service "shop/web" is neither a policy nor of a kind that a policy here takes as paramKind
---
replicaCount: 2 #! warning: not used: this is not a Kubernetes object, as it lacks apiVersion or kind
