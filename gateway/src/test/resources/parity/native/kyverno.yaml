apiVersion: v1
kind: ConfigMap
metadata: {name: kyverno, namespace: kyverno}
data:
  resourceFilters: "[*/*,legacy*,*][ConfigMap,lab,agent-?][Pod/exec,team-a,*][ReplicaSet,*,*]"
  excludeGroups: "on-call-*"
  webhooks: '{"namespaceSelector": {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["team-b"]}]}}'
---
# Autogen, with a variable and a message that it rewrites.
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: own-network}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]
  matchConditions: [{name: has-containers, expression: "object.spec.containers.size() > 0"}]
  variables: [{name: shared, expression: "object.spec.?hostNetwork.orValue(false) // or the PIDs"}]
  validations:
    - {expression: "!variables.shared", message: object.spec.hostNetwork is set}
    - {expression: "object.spec.containers.all(c, has(c.livenessProbe))"}
---
# An object that a request lacks is an empty map.
apiVersion: policies.kyverno.io/v1beta1
kind: ValidatingPolicy
metadata: {name: keeps-tier}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [configmaps]}]
  validations:
    - expression: "oldObject != null && (oldObject.size() == 0 || object.?metadata.?labels.?tier == oldObject.metadata.labels.?tier)"
      messageExpression: "'the tier stays on ' + request.operation"
    - {expression: "int(object.?data.?size.orValue('0')) < 50", message: too large}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: no-access}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/ephemeralcontainers]}
  validations: [{expression: "namespaceObject.metadata.labels.?env != optional.of('prod')", message: not in production}]
---
apiVersion: policies.kyverno.io/v1
kind: NamespacedValidatingPolicy
metadata: {name: no-balancers, namespace: shop}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}]
  validations: [{expression: "object.spec.type != 'LoadBalancer'"}]
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: marks-ingresses}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [networking.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [ingresses]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'seen': 'yes'}}}"}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: classic}
spec:
  validationFailureAction: Enforce
  background: false
  rules:
    - name: probes
      match: {any: [{resources: {kinds: [Pod], namespaces: ["sh?p", "team-*"]}}]}
      exclude: {any: [{subjects: [{kind: Group, name: "dev*"}]}]}
      validate:
        message: a probe is missing
        failureActionOverrides: [{action: Audit, namespaces: ["team-*"], namespaceSelector: {matchLabels: {env: prod}}}]
        cel: {expressions: [{expression: "object.spec.containers.all(c, has(c.readinessProbe))"}]}
    - name: sizes
      match:
        any:
          - resources: {kinds: [v1/ConfigMap], names: ["agent-*", "web"], operations: [CREATE]}
          - resources: {kinds: [ConfigMap], selector: {matchLabels: {"t*": "t?n"}}, namespaceSelector: {matchLabels: {env: prod}}}
      celPreconditions: [{name: sized, expression: "variables.size != ''"}]
      validate:
        cel:
          paramKind: {apiVersion: example.com/v1, kind: Limit}
          paramRef: {name: size, parameterNotFoundAction: Deny}
          variables: [{name: size, expression: "object.?data.?size.orValue('')"}]
          expressions: [{expression: "int(variables.size) <= params.most", messageExpression: "'at most ' + string(params.most)"}]
    - name: owners
      match: {all: [{resources: {kinds: [Namespace], operations: [CREATE, UPDATE]}}]}
      exclude: {any: [{resources: {namespaces: [lab]}}]}
      validate:
        cel: {expressions: [{expression: "'owner' in object.metadata.labels"}]}
---
apiVersion: example.com/v1
kind: Limit
metadata: {name: size}
most: 0
---
apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: new-namespaces, namespace: shop}
spec:
  exceptions: [{policyName: classic, ruleNames: [owners]}]
  match: {any: [{resources: {kinds: [Namespace], names: [new, "team-?"]}}]}
