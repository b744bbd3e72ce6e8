# One policy for the fleet. Its param comes from the Pod's namespace in whichever cluster calls.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: registries
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  validations:
    - expression: |
        object.spec.containers.all(container,
          params.data.allowed.split(',').exists(registry, container.image.startsWith(registry + '/')))
      messageExpression: "'images must come from ' + params.data.allowed"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: registries
spec:
  policyName: registries
  validationActions: [Deny]
  paramRef: {name: registries, parameterNotFoundAction: Deny}
