# What the restricted Pod Security Standard adds to baseline, as Kubernetes 1.34 applies it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pod-security-restricted
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods, pods/ephemeralcontainers]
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
    # An update is judged only if it changes what runs: an image of a Pod, or a template.
    - name: new-or-changed
      expression: |
        oldObject == null ? true
        : request.kind.kind == 'Pod' ?
          ['containers', 'initContainers', 'ephemeralContainers'].exists(field,
            object.spec[?field].orValue([]).map(c, c.image)
              != oldObject.spec[?field].orValue([]).map(c, c.image))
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
    - name: containers
      expression: |
        variables.pod.spec.containers
          + variables.pod.spec.?initContainers.orValue([])
          + variables.pod.spec.?ephemeralContainers.orValue([])
    - name: podAndContainers
      expression: |
        [dyn({'name': dyn('the Pod'), ?'securityContext': variables.pod.spec.?securityContext})]
          + variables.containers
    # A Windows Pod cannot set capabilities, seccomp or allowPrivilegeEscalation.
    - name: linuxContainers
      expression: |
        variables.pod.spec.?os.?name.orValue('') == 'windows' ? [] : variables.containers
    # Each of the rest lists the offenders against one check.
    - name: volumes
      expression: |
        variables.pod.spec.?volumes.orValue([])
          .filter(v, !v.all(field, field in [
            'name', 'configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image',
            'persistentVolumeClaim', 'projected', 'secret']))
          .map(v, v.name)
    - name: escalating
      expression: |
        variables.linuxContainers
          .filter(c, c.?securityContext.?allowPrivilegeEscalation.orValue(true))
          .map(c, c.name)
    - name: maybeRoot
      expression: |
        variables.podAndContainers
          .filter(c, !c.?securityContext.?runAsNonRoot.orValue(
            c.name == 'the Pod' || variables.pod.spec.?securityContext.?runAsNonRoot.orValue(false)))
          .map(c, c.name)
    - name: root
      expression: |
        variables.podAndContainers
          .filter(c, c.?securityContext.?runAsUser.orValue(-1) == 0)
          .map(c, c.name)
    - name: withoutSeccomp
      expression: |
        variables.pod.spec.?securityContext.?seccompProfile.hasValue() ? []
        : variables.linuxContainers.filter(c, !c.?securityContext.?seccompProfile.hasValue()).map(c, c.name)
    - name: capable
      expression: |
        variables.linuxContainers
          .filter(c, !('ALL' in c.?securityContext.?capabilities.?drop.orValue([]))
            || c.securityContext.capabilities.?add.orValue([]).exists(added, added != 'NET_BIND_SERVICE'))
          .map(c, c.name)
  validations:
    - expression: size(variables.volumes) == 0
      reason: Forbidden
      messageExpression: |
        'volume types are restricted; use configMap, csi, downwardAPI, emptyDir, ephemeral, '
          + 'image, persistentVolumeClaim, projected or secret for: '
          + variables.volumes.join(', ')
    - expression: size(variables.escalating) == 0
      reason: Forbidden
      messageExpression: |
        'privilege escalation must be off; '
          + 'set securityContext.allowPrivilegeEscalation to false in: '
          + variables.escalating.join(', ')
    - expression: size(variables.maybeRoot) == 0
      reason: Forbidden
      messageExpression: |
        'running as root must be ruled out; set securityContext.runAsNonRoot to true in: '
          + variables.maybeRoot.join(', ')
    - expression: size(variables.root) == 0
      reason: Forbidden
      messageExpression: |
        'user 0 is not allowed; set securityContext.runAsUser to another user in: '
          + variables.root.join(', ')
    - expression: size(variables.withoutSeccomp) == 0
      reason: Forbidden
      messageExpression: |
        'seccomp needs a profile; '
          + 'set securityContext.seccompProfile.type to RuntimeDefault in the Pod, or in: '
          + variables.withoutSeccomp.join(', ')
    - expression: size(variables.capable) == 0
      reason: Forbidden
      messageExpression: |
        'capabilities must be dropped; set securityContext.capabilities.drop to [ALL], '
          + 'and add nothing but NET_BIND_SERVICE, in: '
          + variables.capable.join(', ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pod-security-restricted
spec:
  policyName: pod-security-restricted
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
