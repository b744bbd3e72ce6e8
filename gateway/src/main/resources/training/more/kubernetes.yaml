# These policies exist to run the code that real ones commonly use, so that the JVM caches it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: hardened}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: unguarded, operator: DoesNotExist}]}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  matchConditions:
    - {name: not-a-node, expression: "!('system:nodes' in request.userInfo.groups)"}
  variables:
    - {name: containers, expression: "object.spec.containers + object.spec.?initContainers.orValue([])"}
  validations:
    - expression: "!has(object.spec.hostNetwork) || object.spec.hostNetwork == false"
    - expression: variables.containers.all(c, !c.?securityContext.privileged.orValue(false))
      messageExpression: "'privileged: ' + variables.containers.map(c, c.name).join(', ')"
    - expression: variables.containers.all(c, c.image.matches('^[a-z.]+/[a-z/-]+:[0-9.]+$') && !c.image.endsWith(':latest'))
    - expression: |
        variables.containers.all(c, has(c.resources.limits) && 'memory' in c.resources.limits &&
          quantity(c.resources.limits['memory']).compareTo(quantity('4Gi')) <= 0)
    - expression: variables.containers.filter(c, has(c.ports) && c.ports.exists(p, p.containerPort < 1024)).size() == 0
    - expression: "!has(object.spec.volumes) ? true : object.spec.volumes.all(v, !has(v.hostPath))"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: hardened}
spec: {policyName: hardened, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: managed}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  reinvocationPolicy: Never
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'managed': 'true'}}}"}
    - patchType: JSONPatch
      jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/enableServiceLinks', value: false}]"}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: managed}
spec: {policyName: managed}
---
# A static authority, because the training calls no registry.
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: retired}
spec:
  images: [{glob: "retired.example.com/**"}]
  authorities: [{static: {action: fail}}]
