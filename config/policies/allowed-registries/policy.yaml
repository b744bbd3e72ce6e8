# Images must come from the registries or repositories in settings.yaml.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allowed-registries
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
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
    # With the closing slash, an entry matches whole names only.
    - name: allowed
      expression: |
        params.data.allowed.findAll(r'[^\s,]+').map(entry, entry.endsWith('/') ? entry : entry + '/')
    # What a Pod already runs does not keep it from being fixed or debugged.
    - name: running
      expression: |
        request.kind.kind != 'Pod' || oldObject == null ? []
        : oldObject.spec.containers
          + oldObject.spec.?initContainers.orValue([])
          + oldObject.spec.?ephemeralContainers.orValue([])
    - name: pulls
      expression: |
        variables.containers
          .filter(c, !variables.running.exists(old, old.name == c.name && old.image == c.image))
          .map(c, {'by': string(c.name), 'image': string(c.image)})
        + (size(variables.running) > 0 ? [] : variables.pod.spec.?volumes.orValue([]))
          .filter(v, v.?image.?reference.hasValue())
          .map(v, {'by': 'volume ' + v.name, 'image': string(v.image.reference)})
    # Each image as a container runtime reads it: nginx:1 is docker.io/library/nginx.
    - name: repositories
      expression: |
        variables.pulls
          .map(pull, pull.image.split('@')[0])
          .map(name, name.substring(0, size(name) - size(name.find(':[^/]*$'))))
          .map(name, name.matches('^([^/]*[.:A-Z][^/]*|localhost)/') ? name : 'docker.io/' + name)
          .map(name, name.startsWith('index.docker.io/') ? name.replace('index.', '', 1) : name)
          .map(name, name.matches('^docker[.]io/[^/]+$') ? name.replace('/', '/library/') : name)
    - name: refused
      expression: |
        variables.pulls.transformList(index, pull,
          !variables.allowed.exists(entry, (variables.repositories[index] + '/').startsWith(entry)),
          pull.by + ' (' + variables.repositories[index] + ')')
  validations:
    - expression: size(variables.refused) == 0
      reason: Forbidden
      messageExpression: |
        'images must come from ' + params.data.allowed.findAll(r'[^\s,]+').join(' or ')
          + '; change the image of: '
          + variables.refused.join(', ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: allowed-registries
spec:
  policyName: allowed-registries
  validationActions: [Deny]
  paramRef: {namespace: kube-system, name: allowed-registries, parameterNotFoundAction: Deny}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
