apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: pods}
spec:
  rules:
    - name: pattern
      match: &pods {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: "{{ request.object.metadata.name }} needs limits, a tag and no privileges"
        pattern:
          spec:
            =(hostNetwork): "false"
            =(volumes): [{X(hostPath): "null"}]
            containers:
              - image: "*:* & !*:latest"
                =(securityContext): {=(privileged): "false"}
                resources: {limits: {memory: "<=4Gi", cpu: "?*"}}
    - name: conditions
      match: *pods
      preconditions:
        all: [{key: "{{ request.operation || 'BACKGROUND' }}", operator: NotEquals, value: DELETE}]
      validate:
        failureAction: Enforce
        message: drop all capabilities
        foreach:
          - list: request.object.spec.[initContainers, containers][]
            deny:
              conditions:
                all: [{key: ALL, operator: AnyNotIn, value: "{{ element.securityContext.capabilities.drop[].to_upper(@) || `[]` }}"}]
    - name: baseline
      match: *pods
      validate:
        failureAction: Enforce
        podSecurity: {level: baseline, version: latest}
    - name: annotate
      match: *pods
      mutate:
        patchStrategicMerge: {metadata: {annotations: {+(example.com/reviewed): "true"}}}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: own-account}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  validations:
    - {expression: "object.spec.?serviceAccountName.orValue('default') != 'default'", message: use an account of its own}
