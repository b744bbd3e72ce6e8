apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: m}
spec: #! error: spec.reinvocationPolicy: is required
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, DELETE] #! error: spec.matchConstraints.resourceRules[0].operations[1]: a DELETE has no object to mutate
        resources: [pods]
  mutations:
    - patchType: JSONPatch #! error: spec.mutations[0].jsonPatch.expression: is required
      applyConfiguration: {expression: "Object{}"} #! error: spec.mutations[0].applyConfiguration: must not be given when patchType is JSONPatch
    - patchType: Merge #! error: spec.mutations[1].patchType: "Merge" is not supported; use one of ApplyConfiguration, JSONPatch
