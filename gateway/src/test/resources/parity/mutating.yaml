# The API server runs policies in no fixed order, so no two of these write the same field. Each is
# chosen by a label of its own name.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-sidecar}
spec:
  reinvocationPolicy: Never
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    objectSelector: {matchLabels: {sidecar: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{initContainers: [Object.spec.initContainers{
            name: 'mesh', image: params.data.image, restartPolicy: 'Always'}]}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-sidecar}
spec:
  policyName: parity-sidecar
  paramRef: {name: settings, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-environment}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchLabels: {environment: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  variables: [{name: names, expression: "object.spec.containers.map(c, c.name)"}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{containers: variables.names.map(name, Object.spec.containers{
            name: name,
            env: [Object.spec.containers.env{name: 'NAME', value: name.upperAscii()}],
            ports: [Object.spec.containers.ports{containerPort: 9090, protocol: 'TCP', name: name}]})}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-environment}
spec:
  policyName: parity-environment
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-toleration}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchLabels: {toleration: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          [JSONPatch{op: 'add', path: '/spec/tolerations/0',
            value: Object.spec.tolerations{key: 'spot', operator: 'Exists'}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-toleration}
spec:
  policyName: parity-toleration
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-volumes}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchLabels: {volumes: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  failurePolicy: Ignore
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          [JSONPatch{op: 'remove', path: '/spec/volumes/0'}]
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          [JSONPatch{op: 'test', path: '/spec/hostPID', value: true}, JSONPatch{op: 'remove', path: '/spec/hostPID'}]
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{volumes: [Object.spec.volumes{name: 'cache', emptyDir: Object.spec.volumes.emptyDir{medium: 'Memory'}}]}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-volumes}
spec:
  policyName: parity-volumes
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-replicas}
spec:
  reinvocationPolicy: Never
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    objectSelector: {matchLabels: {replicas: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets, replicasets]}]
  matchConditions: [{name: few, expression: "object.spec.replicas < 3"}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{replicas: object.spec.replicas + int(params.data.spare)}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-replicas}
spec:
  policyName: parity-replicas
  paramRef: {name: settings, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-mirror}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchLabels: {mirror: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, daemonsets, jobs, replicationcontrollers]}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          object.spec.template.spec.containers.transformList(index, c, JSONPatch{
            op: 'replace', path: '/spec/template/spec/containers/%d/image'.format([index]), value: 'mirror.example.com/' + c.image})
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-mirror}
spec:
  policyName: parity-mirror
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-schedule}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchLabels: {schedule: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [cronjobs]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{jobTemplate: Object.spec.jobTemplate{spec: Object.spec.jobTemplate.spec{
            backoffLimit: 2, ttlSecondsAfterFinished: 60}}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-schedule}
spec:
  policyName: parity-schedule
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-origin}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchLabels: {origin: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["*"]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{metadata: Object.metadata{finalizers: ['example.com/origin'], labels: {
            'example.com/origin': namespaceObject.metadata.labels.owner + '-' + request.operation}}}
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          [JSONPatch{op: 'copy', from: '/metadata/labels/' + jsonpatch.escapeKey('example.com/origin'), path: '/metadata/labels/copy'},
            JSONPatch{op: 'move', from: '/metadata/labels/copy', path: '/metadata/labels/moved'}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-origin}
spec:
  policyName: parity-origin
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-lists}
spec:
  reinvocationPolicy: Never
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    objectSelector: {matchLabels: {lists: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{
            tags: ['b', 'z'],
            routes: [Object.spec.routes{host: 'c', port: 80, weight: 7}, Object.spec.routes{host: 'a', port: 443, weight: 8}],
            options: {'color': params.data.color}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-lists}
spec:
  policyName: parity-lists
  paramRef: {name: settings, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-atomic}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchLabels: {atomic: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{steps: ['last']}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-atomic}
spec:
  policyName: parity-atomic
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-free}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchLabels: {free: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}]
  failurePolicy: Ignore
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          [JSONPatch{op: 'add', path: '/spec/free/list/-', value: {'ratio': 0.5}}]
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{free: Object.spec.free{size: size(object.spec.free.list)}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-free}
spec:
  policyName: parity-free
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-twice}
spec:
  reinvocationPolicy: IfNeeded
  matchConstraints:
    objectSelector: {matchLabels: {twice: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}]
  variables: [{name: runs, expression: "object.spec.?runs.orValue(0)"}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          [JSONPatch{op: 'add', path: '/spec/runs', value: variables.runs + 1}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-twice}
spec:
  policyName: parity-twice
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: parity-ready}
spec:
  reinvocationPolicy: Never
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    objectSelector: {matchLabels: {ready: "yes"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{options: {'state': params.data.color + ' and in force'}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: parity-ready}
spec:
  policyName: parity-ready
  paramRef: {name: settings, parameterNotFoundAction: Deny}
