# It asks who is writing, so an audit cannot judge it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pipeline-only
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  validations:
    - expression: request.userInfo.username.startsWith('system:serviceaccount:')
      message: production is changed through the pipeline
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: prod
spec:
  policyName: pipeline-only
  validationActions: [Deny]
