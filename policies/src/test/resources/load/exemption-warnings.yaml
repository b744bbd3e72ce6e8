apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: everywhere}
spec: {policyName: replicas, validationActions: [Deny]}
---
apiVersion: fleetgate.dev/v1 #! warning: exemption "past" expired at 2029-12-31T00:00:00Z
kind: Exemption
metadata: {name: past}
spec: {policies: [replicas], namespaces: [a], reason: why, expires: 2029-12-31}
---
apiVersion: fleetgate.dev/v1 #! warning: exemption "near" expires soon, at 2030-01-14T00:00:00Z
kind: Exemption
metadata: {name: near}
spec: {policies: [replicas/everywhere], namespaces: [a], reason: why, expires: 2030-01-14}
---
apiVersion: fleetgate.dev/v1 #! warning: exemption "far" names "replica", which is no policy that it may lift; did you mean "replicas"?
kind: Exemption
metadata: {name: far}
spec: {policies: [everywhere, replica], namespaces: [a], reason: why, expires: 2030-01-16}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: defaults}
spec:
  applyRules: One
  rules:
    - {name: a, match: &pods {any: [{resources: {kinds: [Pod]}}]}, mutate: {patchStrategicMerge: {spec: {hostname: a}}}}
    - {name: b, match: *pods, mutate: {patchStrategicMerge: {spec: {hostname: b}}}}
---
apiVersion: fleetgate.dev/v1 #! warning: exemption "joined" names "defaults/a", which runs only together with its policy's other rules; name the policy, or write a PolicyException
kind: Exemption
metadata: {name: joined}
spec: {policies: [defaults/a, "defaults/*", defaults], namespaces: [a], reason: why}
