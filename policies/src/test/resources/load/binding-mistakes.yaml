apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: twice}
spec:
  policyName: p
  validationActions: [Deny, Warn] #! error: spec.validationActions: must not have both Deny and Warn
  paramRef: {name: a, selector: {}} #! error: spec.paramRef: needs either a name or a selector, and not both
---
apiVersion: admissionregistration.k8s.io/v1beta1 #! error: ValidatingAdmissionPolicyBinding "twice" is also defined at binding-mistakes.yaml:1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: twice}
spec:
  policyName: p
  validationActions: Deny #! error: spec.validationActions: must be a list
  paramRef: {name: ../secrets/a} #! error: spec.paramRef.name: no object can have this name
