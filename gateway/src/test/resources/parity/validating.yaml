# Policies on ConfigMaps that, between them, use each feature of a ValidatingAdmissionPolicy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-quota}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConditions: [{name: present, expression: "object.?data.?size.hasValue()"}]
  variables:
    - {name: size, expression: quantity(object.data.size)}
    - {name: excess, expression: variables.size.sub(quantity(params.data.size))}
  validations:
    - expression: sign(variables.excess) <= 0
      reason: RequestEntityTooLarge
      messageExpression: "'over by ' + string(variables.excess.asApproximateFloat())"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-quota}
spec:
  policyName: parity-quota
  validationActions: [Deny]
  paramRef: {name: quota, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-quota-audited}
spec:
  policyName: parity-quota
  validationActions: [Warn]
  paramRef: {name: quota, parameterNotFoundAction: Deny}
  matchResources: {objectSelector: {matchLabels: {audited: "yes"}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-tiers}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    objectSelector: {matchExpressions: [{key: tier, operator: In, values: [silver, tin]}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
    - expression: object.metadata.labels.tier in params.data.tiers.split(',')
      messageExpression: "'%s allows %s'.format([params.metadata.name, params.data.tiers.split(',')])"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-tiers}
spec:
  policyName: parity-tiers
  validationActions: [Warn]
  paramRef: {namespace: parity-prod, selector: {matchLabels: {parity: tiers}}, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-owner}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    objectSelector: {matchExpressions: [{key: owner, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  validations:
    - expression: object.metadata.labels.owner == namespaceObject.metadata.labels.owner
      reason: Forbidden
      messageExpression: "namespaceObject.metadata.name + ' belongs to ' + namespaceObject.metadata.labels.owner"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-owner}
spec:
  policyName: parity-owner
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-url}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  failurePolicy: Ignore
  matchConditions: [{name: present, expression: "object.?data.?url.hasValue()"}]
  variables: [{name: url, expression: url(object.data.url)}]
  validations:
    - expression: variables.url.getScheme() == 'https'
    - expression: variables.url.getPort() == ''
      messageExpression: "[variables.url.getHostname(), variables.url.getPort(), variables.url.getEscapedPath()].join(' ')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-url}
spec:
  policyName: parity-url
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {parity: prod}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-url-lab}
spec:
  policyName: parity-url
  validationActions: [Warn, Audit]
  matchResources: {namespaceSelector: {matchExpressions: [{key: parity, operator: NotIn, values: [prod]}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-address}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: present, expression: "object.?data.?address.hasValue()"}]
  validations:
    - expression: isIP(object.data.address) && cidr('10.0.0.0/8').containsIP(object.data.address)
      message: not an address
      messageExpression: "string(ip(object.data.address)) + ' of family ' + string(ip(object.data.address).family())"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-address}
spec:
  policyName: parity-address
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-version}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: present, expression: "object.?data.?version.hasValue()"}]
  validations:
    - expression: isSemver(object.data.version, true)
    - expression: oldObject == null || !semver(object.data.version, true).isLessThan(semver(oldObject.data.version))
      messageExpression: "'no way back to minor version ' + string(semver(object.data.version, true).minor())"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-version}
spec:
  policyName: parity-version
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-host}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: present, expression: "object.?data.?host.hasValue()"}]
  validations:
    - expression: "!format.dns1123Label().validate(object.data.host).hasValue()"
      messageExpression: format.dns1123Label().validate(object.data.host).value()[0]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-host}
spec:
  policyName: parity-host
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-ports}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: present, expression: "object.?data.?ports.hasValue()"}]
  variables:
    - {name: ports, expression: "object.data.ports.findAll('[0-9]+').map(port, int(port))"}
  validations:
    - {expression: variables.ports.isSorted(), message: unsorted}
    - expression: sets.contains([80, 443], variables.ports)
      messageExpression: "'up to %d, in all %d'.format([variables.ports.max(), variables.ports.sum()])"
    - {expression: "variables.ports.all(index, port, variables.ports.indexOf(port) == index)", message: repeated}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-ports}
spec:
  policyName: parity-ports
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-wait}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  failurePolicy: Ignore
  matchConditions: [{name: positive, expression: "duration(object.data.wait) > duration('0s')"}]
  validations:
    - expression: duration(object.data.wait) < duration('1m')
      messageExpression: "'waits ' + string(duration(object.data.wait))"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-wait}
spec:
  policyName: parity-wait
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-verb}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: present, expression: "object.?data.?verb.hasValue()"}]
  validations:
    - expression: authorizer.requestResource.check(object.data.verb).allowed()
      reason: Forbidden
      messageExpression: "request.userInfo.username + ' may not ' + object.data.verb"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-verb}
spec:
  policyName: parity-verb
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-scale}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: present, expression: "object.?data.?verb.hasValue()"}]
  validations:
    - expression: |
        authorizer.group('apps').resource('deployments').subresource('scale')
          .namespace(request.namespace).check(object.data.verb).allowed()
      message: the caller may not
    - expression: authorizer.serviceAccount('default', 'parity').path('/version').check(object.data.verb).allowed()
      message: the account may not
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-scale}
spec:
  policyName: parity-scale
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-keep}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [configmaps]}]
  matchConditions:
    - {name: not-an-admin, expression: "!('system:masters' in request.userInfo.groups)"}
  validations:
    - {expression: "object != null || oldObject.metadata.labels.tier != 'gold'", message: gold is kept}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-keep}
spec:
  policyName: parity-keep
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: parity-ready}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: parity, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: probe, expression: "request.name == 'probe'"}]
  validations: [{expression: "false", message: in force}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: parity-ready}
spec:
  policyName: parity-ready
  validationActions: [Warn]
