apiVersion: policies.kubewarden.io/v1 #! error: AdmissionPolicy "labels" is a policy of Kubewarden, which Fleetgate cannot run
kind: AdmissionPolicy
metadata: {name: labels}
---
apiVersion: admissionregistration.k8s.io/v1 #! error: kind: is required
metadata: {name: kindless}
kin: ValidatingAdmissionPolicy #! warning: kin: unknown key; did you mean "kind"?
spec: {}
---
apiVersion: admission.k8s.io/v1 #! error: apiVersion: "admission.k8s.io/v1" is not supported; use one of admissionregistration.k8s.io/v1, admissionregistration.k8s.io/v1beta1, admissionregistration.k8s.io/v1alpha1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: wrong-group}
spec: {policyName: p, validationActions: [Deny]}
