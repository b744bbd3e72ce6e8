# Pods and Pod templates must have the labels in settings.yaml.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: required-labels
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods]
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
    # A Pod that exists need only keep those that it has.
    - name: required
      expression: |
        params.data.required.findAll(r'[^\s,]+').filter(label,
          request.kind.kind != 'Pod' || oldObject == null || oldObject.metadata.?labels[?label].orValue('') != '')
    - name: missing
      expression: |
        variables.required.filter(label, variables.pod.?metadata.?labels[?label].orValue('') == '')
  validations:
    - expression: size(variables.missing) == 0
      reason: Forbidden
      messageExpression: |
        'required labels are missing; give the '
          + (request.kind.kind == 'Pod' ? 'Pod' : 'Pod template') + ' a value for: '
          + variables.missing.join(', ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: required-labels
spec:
  policyName: required-labels
  validationActions: [Deny]
  paramRef: {namespace: kube-system, name: required-labels, parameterNotFoundAction: Deny}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
