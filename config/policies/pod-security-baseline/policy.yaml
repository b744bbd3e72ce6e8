# The baseline Pod Security Standard, as Kubernetes 1.34 applies it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pod-security-baseline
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
    # Each of the rest lists the offenders against one check.
    - name: hostProcess
      expression: |
        variables.podAndContainers
          .filter(c, c.?securityContext.?windowsOptions.?hostProcess.orValue(false))
          .map(c, c.name)
    - name: hostNamespaces
      expression: |
        ['hostNetwork', 'hostPID', 'hostIPC'].filter(field, variables.pod.spec[?field].orValue(false))
    - name: privileged
      expression: |
        variables.containers.filter(c, c.?securityContext.?privileged.orValue(false)).map(c, c.name)
    - name: extraCapabilities
      expression: |
        variables.containers
          .filter(c, c.?securityContext.?capabilities.?add.orValue([]).exists(added, !(added in [
            'AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD',
            'NET_BIND_SERVICE', 'SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT'])))
          .map(c, c.name + ' (adds ' + c.securityContext.capabilities.add.join(' ') + ')')
    - name: hostPaths
      expression: |
        variables.pod.spec.?volumes.orValue([]).filter(v, has(v.hostPath)).map(v, v.name)
    - name: hostPorts
      expression: |
        variables.containers
          .filter(c, c.?ports.orValue([]).exists(port, port.?hostPort.orValue(0) != 0))
          .map(c, c.name)
    - name: probeHosts
      expression: |
        variables.containers
          .filter(c,
            [c.?livenessProbe, c.?readinessProbe, c.?startupProbe, c.?lifecycle.?postStart, c.?lifecycle.?preStop]
              .exists(action, action.?httpGet.?host.orValue('') != '' || action.?tcpSocket.?host.orValue('') != ''))
          .map(c, c.name)
    - name: appArmor
      expression: |
        variables.podAndContainers
          .filter(c, !(c.?securityContext.?appArmorProfile.?type.orValue('RuntimeDefault')
            in ['RuntimeDefault', 'Localhost']))
          .map(c, c.name)
    - name: appArmorAnnotations
      expression: |
        variables.pod.?metadata.?annotations.orValue({}).transformList(key, profile,
          key.startsWith('container.apparmor.security.beta.kubernetes.io/')
            && !(profile in ['', 'runtime/default'] || profile.startsWith('localhost/')),
          key)
    - name: seLinux
      expression: |
        variables.podAndContainers
          .filter(c, c.?securityContext.?seLinuxOptions.hasValue() && (
            c.securityContext.seLinuxOptions.?user.orValue('') != ''
            || c.securityContext.seLinuxOptions.?role.orValue('') != ''
            || !(c.securityContext.seLinuxOptions.?type.orValue('')
              in ['', 'container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t'])))
          .map(c, c.name)
    - name: procMounts
      expression: |
        variables.containers
          .filter(c, c.?securityContext.?procMount.orValue('Default') != 'Default')
          .map(c, c.name)
    - name: seccomp
      expression: |
        variables.podAndContainers
          .filter(c, !(c.?securityContext.?seccompProfile.?type.orValue('RuntimeDefault')
            in ['RuntimeDefault', 'Localhost']))
          .map(c, c.name)
    - name: sysctls
      expression: |
        variables.pod.spec.?securityContext.?sysctls.orValue([])
          .map(sysctl, sysctl.name)
          .filter(name, !(name in [
            'kernel.shm_rmid_forced', 'net.ipv4.ip_local_port_range', 'net.ipv4.ip_local_reserved_ports',
            'net.ipv4.ip_unprivileged_port_start', 'net.ipv4.ping_group_range', 'net.ipv4.tcp_fin_timeout',
            'net.ipv4.tcp_keepalive_intvl', 'net.ipv4.tcp_keepalive_probes', 'net.ipv4.tcp_keepalive_time',
            'net.ipv4.tcp_rmem', 'net.ipv4.tcp_syncookies', 'net.ipv4.tcp_wmem']))
  validations:
    - expression: size(variables.hostProcess) == 0
      reason: Forbidden
      messageExpression: |
        'Windows host processes are not allowed; '
          + 'remove securityContext.windowsOptions.hostProcess from: '
          + variables.hostProcess.join(', ')
    - expression: size(variables.hostNamespaces) == 0
      reason: Forbidden
      messageExpression: |
        'host namespaces are not allowed; remove from the Pod spec: '
          + variables.hostNamespaces.join(', ')
    - expression: size(variables.privileged) == 0
      reason: Forbidden
      messageExpression: |
        'privileged containers are not allowed; remove securityContext.privileged from: '
          + variables.privileged.join(', ')
    - expression: size(variables.extraCapabilities) == 0
      reason: Forbidden
      messageExpression: |
        'capabilities beyond the default set are not allowed; '
          + 'remove them from securityContext.capabilities.add of: '
          + variables.extraCapabilities.join(', ')
    - expression: size(variables.hostPaths) == 0
      reason: Forbidden
      messageExpression: |
        'hostPath volumes are not allowed; use an emptyDir or a persistentVolumeClaim for: '
          + variables.hostPaths.join(', ')
    - expression: size(variables.hostPorts) == 0
      reason: Forbidden
      messageExpression: |
        'host ports are not allowed; use a Service, and remove hostPort from: '
          + variables.hostPorts.join(', ')
    - expression: size(variables.probeHosts) == 0
      reason: Forbidden
      messageExpression: |
        'probes and lifecycle hooks must not name a host; '
          + 'remove httpGet.host and tcpSocket.host from: '
          + variables.probeHosts.join(', ')
    - expression: size(variables.appArmor) == 0
      reason: Forbidden
      messageExpression: |
        'AppArmor must stay on; '
          + 'set securityContext.appArmorProfile.type to RuntimeDefault or Localhost in: '
          + variables.appArmor.join(', ')
    - expression: size(variables.appArmorAnnotations) == 0
      reason: Forbidden
      messageExpression: |
        'AppArmor must stay on; use runtime/default or localhost/NAME in the annotations: '
          + variables.appArmorAnnotations.join(', ')
    - expression: size(variables.seLinux) == 0
      reason: Forbidden
      messageExpression: |
        'SELinux options may set only a level and the type container_t, container_init_t, '
          + 'container_kvm_t or container_engine_t; correct securityContext.seLinuxOptions of: '
          + variables.seLinux.join(', ')
    - expression: size(variables.procMounts) == 0
      reason: Forbidden
      messageExpression: |
        '/proc must stay masked; remove securityContext.procMount from: '
          + variables.procMounts.join(', ')
    - expression: size(variables.seccomp) == 0
      reason: Forbidden
      messageExpression: |
        'seccomp must stay on; '
          + 'set securityContext.seccompProfile.type to RuntimeDefault or Localhost in: '
          + variables.seccomp.join(', ')
    - expression: size(variables.sysctls) == 0
      reason: Forbidden
      messageExpression: |
        'unsafe sysctls are not allowed; remove from securityContext.sysctls: '
          + variables.sysctls.join(', ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pod-security-baseline
spec:
  policyName: pod-security-baseline
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
