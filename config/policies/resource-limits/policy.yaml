# Containers must have the limits in settings.yaml, and stay within its maximums.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: resource-limits
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [pods/resize]
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [podtemplates, replicationcontrollers]
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [daemonsets, deployments, replicasets, statefulsets]
      - apiGroups: [batch]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs, jobs]
  matchConditions:
    # A workload whose template stays as it is can still be scaled, relabelled and deleted.
    - name: new-or-changed
      expression: |
        oldObject == null ? true
        : request.kind.kind == 'Pod' ? true
        : request.kind.kind == 'PodTemplate' ? object.template != oldObject.template
        : request.kind.kind == 'CronJob' ?
          object.spec.jobTemplate.spec.template != oldObject.spec.jobTemplate.spec.template
        : object.spec.template != oldObject.spec.template
  variables:
    - name: pod
      expression: |
        request.kind.kind == 'Pod' ? object
        : request.kind.kind == 'PodTemplate' ? object.template
        : request.kind.kind == 'CronJob' ? object.spec.jobTemplate.spec.template
        : object.spec.template
    # Ephemeral containers cannot have resources.
    - name: containers
      expression: |
        variables.pod.spec.containers + variables.pod.spec.?initContainers.orValue([])
    # A resize is refused only for a limit that it raises.
    - name: beforeResize
      expression: |
        request.kind.kind != 'Pod' || oldObject == null ? []
        : oldObject.spec.containers + oldObject.spec.?initContainers.orValue([])
    # A limit on the whole Pod covers each of its containers.
    - name: required
      expression: |
        size(variables.beforeResize) > 0 ? []
        : params.data.required.findAll(r'[^\s,]+')
          .filter(resource, !variables.pod.spec.?resources.?limits[?resource].hasValue())
    - name: unlimited
      expression: |
        variables.containers
          .filter(c, variables.required.exists(resource, !c.?resources.?limits[?resource].hasValue()))
          .map(c, c.name)
    # To the kubelet, a limit of zero is no limit.
    - name: zeroed
      expression: |
        variables.containers.transformList(index, c,
          params.data.required.findAll(r'[^\s,]+').exists(resource,
            c.?resources.?limits[?resource].or(variables.pod.spec.?resources.?limits[?resource])
              .optMap(limit, sign(quantity(string(limit))) == 0).orValue(false)
            && (size(variables.beforeResize) == 0
              || variables.beforeResize[?index].?resources.?limits[?resource] != c.?resources.?limits[?resource])),
          c.name)
    - name: tooMuchCpu
      expression: |
        variables.containers.transformList(index, c,
          c.?resources.?limits.?cpu.or(variables.pod.spec.?resources.?limits.?cpu).optMap(limit,
            quantity(string(limit)).isGreaterThan(quantity(params.data.maximumCpu))
            && variables.beforeResize[?index].?resources.?limits.?cpu
              .optMap(old, quantity(string(limit)).isGreaterThan(quantity(string(old)))).orValue(true)
          ).orValue(false),
          c.name)
    - name: tooMuchMemory
      expression: |
        variables.containers.transformList(index, c,
          c.?resources.?limits.?memory.or(variables.pod.spec.?resources.?limits.?memory).optMap(limit,
            quantity(string(limit)).isGreaterThan(quantity(params.data.maximumMemory))
            && variables.beforeResize[?index].?resources.?limits.?memory
              .optMap(old, quantity(string(limit)).isGreaterThan(quantity(string(old)))).orValue(true)
          ).orValue(false),
          c.name)
  validations:
    - expression: size(variables.unlimited) == 0
      reason: Forbidden
      messageExpression: |
        'limits are required; set resources.limits for ' + variables.required.join(' and ') + ' in: '
          + variables.unlimited.join(', ')
    - expression: size(variables.zeroed) == 0
      reason: Forbidden
      messageExpression: |
        'a limit of zero is no limit; raise it for: ' + variables.zeroed.join(', ')
    - expression: size(variables.tooMuchCpu) == 0
      reason: Forbidden
      messageExpression: |
        'the cpu limit may be at most ' + params.data.maximumCpu + '; lower it for: '
          + variables.tooMuchCpu.join(', ')
    - expression: size(variables.tooMuchMemory) == 0
      reason: Forbidden
      messageExpression: |
        'the memory limit may be at most ' + params.data.maximumMemory + '; lower it for: '
          + variables.tooMuchMemory.join(', ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: resource-limits
spec:
  policyName: resource-limits
  validationActions: [Deny]
  paramRef: {namespace: kube-system, name: resource-limits, parameterNotFoundAction: Deny}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
