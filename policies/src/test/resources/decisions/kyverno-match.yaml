# Each rule warns if it matches.
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {team.io/owner: ann}}}
kinds: {samples.x.io: Sample}
setObjects:
  - {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {validationFailureAction: Audit, emitWarning: true, background: false, rules: [
      {name: labels, match: {resources: {kinds: [Sample], selector: {matchLabels: {'team.io/*': 'a?n'}, matchExpressions: [{key: old, operator: DoesNotExist}]}}}, validate: &hit {message: hit, allowExistingViolations: false, deny: {}}},
      {name: notes, match: {resources: {kinds: [Sample], annotations: {'note/*': 'y*'}}}, validate: *hit},
      {name: owned, match: {resources: {kinds: [Sample, Namespace], namespaceSelector: {matchLabels: {'*/owner': '*'}}}}, validate: *hit},
      {name: lab, match: {resources: {kinds: [Namespace], namespaces: ['l*']}}, validate: *hit},
      {name: generated, match: {resources: {kinds: [Sample], names: ['job-*']}}, exclude: {all: [{resources: {namespaces: [shop]}}, {subjects: [{kind: ServiceAccount, namespace: ci, name: '*'}]}]}, validate: *hit},
      {name: pods, match: {resources: {kinds: [Pod], namespaces: [shop]}}, exclude: {resources: {kinds: [Pod], names: [spared]}}, validate: *hit},
      {name: exec, match: {resources: {kinds: [Pod/exec]}}, validate: *hit},
      {name: scale, match: {resources: {kinds: [Sample/scale]}}, validate: *hit},
      {name: other, match: {resources: {kinds: [Other/scale]}}, validate: *hit}]}}
cases:
  - name: wildcards in a selector
    request: {kind: {group: x.io, version: v1, kind: Sample}, resource: {group: x.io, version: v1, resource: samples}, object: {metadata: {name: a, labels: {team.io/x: ann}}}}
    expect: {warnings: ["policy p.labels: hit"]}
  - name: its expressions count too
    request: {kind: {group: x.io, version: v1, kind: Sample}, resource: {group: x.io, version: v1, resource: samples}, object: {metadata: {name: a, labels: {team.io/x: ann, old: a}}}}
    expect: {}
  - name: key and value must fit the same annotation
    request: {kind: {group: x.io, version: v1, kind: Sample}, resource: {group: x.io, version: v1, resource: samples}, object: {metadata: {name: a, annotations: {note/a: 'no', other: 'yes'}}}}
    expect: {}
  - name: annotations
    request: {kind: {group: x.io, version: v1, kind: Sample}, resource: {group: x.io, version: v1, resource: samples}, object: {metadata: {name: a, annotations: {note/a: 'yes'}}}}
    expect: {warnings: ["policy p.notes: hit"]}
  - name: the namespace's labels
    request: {kind: {group: x.io, version: v1, kind: Sample}, resource: {group: x.io, version: v1, resource: samples}, object: {metadata: {name: a}}, namespace: lab}
    expect: {warnings: ["policy p.owned: hit"]}
  - name: a Namespace goes by its name, and no namespaceSelector selects it
    request: {kind: {version: v1, kind: Namespace}, resource: {version: v1, resource: namespaces}, namespace: lab, name: lab, object: {metadata: {name: lab, labels: {a/owner: b}}}}
    expect: {warnings: ["policy p.lab: hit"]}
  - name: generateName stands for a name
    request: {kind: {group: x.io, version: v1, kind: Sample}, resource: {group: x.io, version: v1, resource: samples}, object: {metadata: {generateName: job-}}}
    expect: {warnings: ["policy p.generated: hit"]}
  - name: all of an exclusion holds
    request: {kind: {group: x.io, version: v1, kind: Sample}, resource: {group: x.io, version: v1, resource: samples}, object: {metadata: {generateName: job-}}, userInfo: {username: 'system:serviceaccount:ci:runner'}}
    expect: {}
  - name: Pod covers ephemeral containers
    request: {operation: UPDATE, subResource: ephemeralcontainers, oldObject: {metadata: {name: web}}}
    expect: {warnings: ["policy p.pods: hit"]}
  - name: but no other subresource
    request: {operation: UPDATE, subResource: status, oldObject: {metadata: {name: web}}}
    expect: {}
  - name: an exec is a request for a Pod
    request: {operation: CONNECT, subResource: exec, kind: {version: v1, kind: PodExecOptions}, object: {command: [sh]}}
    expect: {warnings: ["policy p.exec: hit"]}
  - name: the cluster tells whose scale it is
    request: {operation: UPDATE, subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}, resource: {group: x.io, version: v1, resource: samples}, object: {metadata: {name: a}}, oldObject: {metadata: {name: a}}}
    expect: {warnings: ["policy p.scale: hit"]}
---
state:
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a, namespace: shop}, roleRef: {kind: Role, name: editor}, subjects: [{kind: ServiceAccount, name: robot}]}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b, namespace: lab}, roleRef: {kind: ClusterRole, name: admin}, subjects: [{kind: Group, name: staff}]}
setObjects:
  - {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {validationFailureAction: Audit, emitWarning: true, background: false, rules: [
      {name: editor, match: {resources: {kinds: [Pod], names: [web]}, roles: ['shop:editor']}, validate: &hit {message: hit, allowExistingViolations: false, deny: {}}},
      {name: admin, match: {resources: {kinds: [Pod]}, clusterRoles: [admin]}, validate: *hit}]}}
cases:
  - name: a subject without a namespace is in its binding's
    request: {userInfo: {username: 'system:serviceaccount:shop:robot'}}
    expect: {warnings: ["policy p.editor: hit"]}
  - name: a RoleBinding to a ClusterRole counts everywhere
    request: {userInfo: {username: a, groups: [staff]}}
    expect: {warnings: ["policy p.admin: hit"]}
  - name: a user is not a group
    request: {userInfo: {username: staff}}
    expect: {}
  - name: bindings that cannot be read decide nothing
    request: {userInfo: {username: 'system:serviceaccount:shop:robot'}}
    unavailable: [ClusterRoleBinding]
    expect: {warnings: ["policy p.editor: hit"], recorded: [undetermined]}
---
rule:
  - &rule {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {validationFailureAction: Audit, emitWarning: true, background: false, rules: [
      {name: all, match: {resources: {kinds: ['*']}}, validate: &hit {message: hit, allowExistingViolations: false, deny: {}}}]}}
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: kube-system}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {gate: 'off'}}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, roleRef: {kind: ClusterRole, name: break-glass}, subjects: [{kind: User, name: oncall}]}
setObjects:
  - *rule
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: kyverno, namespace: kyverno}
    data:
      resourceFilters: "[Pod,shop,debug-*] [*/*,vault,*]"
      excludeGroups: "bots:*, !bots:untrusted"
      excludeClusterRoles: break-*
      webhooks: '{"namespaceSelector": {"matchExpressions": [{"key": "gate", "operator": "DoesNotExist"}]}, "objectSelector": {"matchExpressions": [{"key": "skip", "operator": "DoesNotExist"}]}}'
      matchConditions: '[{"name": "no-dry-runs", "expression": "!request.dryRun"}]'
cases:
  - name: the defaults leave out kube-system
    setObjects: [*rule]
    request: {namespace: kube-system}
    expect: {}
  - name: and Nodes
    setObjects: [*rule]
    request: {kind: {version: v1, kind: Node}, resource: {version: v1, resource: nodes}, namespace: ''}
    expect: {}
  - name: and kubelets
    setObjects: [*rule]
    request: {userInfo: {username: a, groups: ['system:nodes']}}
    expect: {}
  - name: but no other Pod
    setObjects: [*rule]
    request: {}
    expect: {warnings: ["policy p.all: hit"]}
  - name: a ConfigMap replaces the defaults
    request: {namespace: kube-system}
    expect: {warnings: ["policy p.all: hit"]}
  - name: also for Nodes
    request: {kind: {version: v1, kind: Node}, resource: {version: v1, resource: nodes}, namespace: ''}
    expect: {warnings: ["policy p.all: hit"]}
  - name: a filter by name
    request: {name: debug-1}
    expect: {}
  - name: a namespace's filter covers the Namespace
    request: {kind: {version: v1, kind: Namespace}, resource: {version: v1, resource: namespaces}, namespace: '', name: vault, object: {metadata: {name: vault}}}
    expect: {}
  - name: an excluded group
    request: {userInfo: {username: a, groups: ['bots:ci']}}
    expect: {}
  - name: an inclusion outweighs it
    request: {userInfo: {username: a, groups: ['bots:ci', 'bots:untrusted']}}
    expect: {warnings: ["policy p.all: hit"]}
  - name: an excluded cluster role
    request: {userInfo: {username: oncall}}
    expect: {}
  - name: the namespaceSelector
    request: {namespace: lab}
    expect: {}
  - name: the objectSelector
    request: {object: {metadata: {name: web, labels: {skip: a}}}}
    expect: {}
  - name: which the old object can satisfy
    request: {operation: UPDATE, object: {metadata: {name: web, labels: {skip: a}}}, oldObject: {metadata: {name: web}}}
    expect: {warnings: ["policy p.all: hit"]}
  - name: a match condition
    request: {dryRun: true}
    expect: {}
