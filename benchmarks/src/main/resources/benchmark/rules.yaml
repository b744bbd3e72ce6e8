# Twenty rules for Pods, each as the Rego of a Gatekeeper template, as the validations of a
# Kubernetes policy and as the pattern of a Kyverno rule. Every message holds its rule's name.

# Part of every template.
rego: |
  containers[c] { c := input.review.object.spec.containers[_] }
  containers[c] { c := input.review.object.spec.initContainers[_] }
  containers[c] { c := input.review.object.spec.ephemeralContainers[_] }

  excused(c) {
    pattern := object.get(input.parameters, "excusedImages", [])[_]
    image_fits(c.image, pattern)
  }
  image_fits(image, pattern) { not endswith(pattern, "*"); image == pattern }
  image_fits(image, pattern) { endswith(pattern, "*"); startswith(image, trim_suffix(pattern, "*")) }

  checked[c] { c := containers[_]; not excused(c) }

# Part of every policy.
variables:
- name: containers
  expression: "object.spec.containers + (has(object.spec.initContainers) ? object.spec.initContainers : [])"

rules:
- name: privileged
  parameters: {excusedImages: ["registry.example/system/*", "registry.example/cni:v3"]}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      c.securityContext.privileged
      msg := sprintf("privileged: container %v is privileged", [c.name])
    }
  cel:
  - variables.containers.all(c, !has(c.securityContext) || !has(c.securityContext.privileged) || !c.securityContext.privileged)
  pattern: {spec: {containers: [&privileged {=(securityContext): {=(privileged): false}}], =(initContainers): [*privileged]}}

- name: escalation
  parameters: {excusedImages: ["registry.example/system/*"]}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      not forbids_escalation(c)
      msg := sprintf("escalation: container %v may gain privileges", [c.name])
    }
    forbids_escalation(c) { c.securityContext.allowPrivilegeEscalation == false }
  cel:
  - variables.containers.all(c, c.?securityContext.?allowPrivilegeEscalation.orValue(true) == false)
  pattern: {spec: {containers: [&escalation {securityContext: {allowPrivilegeEscalation: false}}], =(initContainers): [*escalation]}}

- name: capabilities
  parameters: {mayAdd: [NET_BIND_SERVICE], mustDrop: [ALL], excusedImages: ["registry.example/system/*"]}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      added := {upper(x) | x := c.securityContext.capabilities.add[_]}
      extra := added - {x | x := input.parameters.mayAdd[_]}
      count(extra) > 0
      msg := sprintf("capabilities: container %v adds %v", [c.name, extra])
    }
    violation[{"msg": msg}] {
      c := checked[_]
      dropped := {upper(x) | x := c.securityContext.capabilities.drop[_]}
      kept := {x | x := input.parameters.mustDrop[_]} - dropped
      count(kept) > 0
      msg := sprintf("capabilities: container %v does not drop %v", [c.name, kept])
    }
  cel:
  - variables.containers.all(c, c.?securityContext.?capabilities.?add.orValue([]).all(x, x in ['NET_BIND_SERVICE']))
  - variables.containers.all(c, 'ALL' in c.?securityContext.?capabilities.?drop.orValue([]))
  pattern: {spec: {containers: [&capabilities {securityContext: {capabilities: {=(add): [NET_BIND_SERVICE], drop: [ALL]}}}], =(initContainers): [*capabilities]}}

- name: read-only-root
  parameters: {excusedImages: ["registry.example/legacy/*"]}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      not c.securityContext.readOnlyRootFilesystem
      msg := sprintf("read-only-root: container %v can write to its root", [c.name])
    }
  cel:
  - variables.containers.all(c, has(c.securityContext) && has(c.securityContext.readOnlyRootFilesystem) && c.securityContext.readOnlyRootFilesystem)
  pattern: {spec: {containers: [&read-only-root {securityContext: {readOnlyRootFilesystem: true}}], =(initContainers): [*read-only-root]}}

- name: users
  parameters: {ranges: [{min: 1000, max: 1999}, {min: 10000, max: 65535}]}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      field := ["runAsUser", "runAsGroup"][_]
      id := setting(c, field)
      not in_range(id)
      msg := sprintf("users: container %v has %v %v", [c.name, field, id])
    }
    setting(c, field) = id { id := c.securityContext[field] }
    else = id { id := input.review.object.spec.securityContext[field] }
    else = 0
    in_range(id) { range := input.parameters.ranges[_]; id >= range.min; id <= range.max }
  cel:
  - variables.containers.all(c, c.?securityContext.?runAsUser.orValue(object.spec.?securityContext.?runAsUser.orValue(0)) >= 1000)
  - object.spec.?securityContext.?runAsGroup.orValue(0) >= 1000
  pattern: {spec: {securityContext: {runAsUser: ">=1000", runAsGroup: ">=1000"}, containers: [{=(securityContext): {=(runAsUser): ">=1000"}}]}}

- name: seccomp
  parameters: {profiles: [RuntimeDefault, Localhost]}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      found := profile(c)
      allowed := {p | p := input.parameters.profiles[_]}
      not allowed[found]
      msg := sprintf("seccomp: container %v has the profile %v", [c.name, found])
    }
    profile(c) = p { p := c.securityContext.seccompProfile.type }
    else = p { p := input.review.object.spec.securityContext.seccompProfile.type }
    else = "Unconfined"
  cel:
  - variables.containers.all(c, c.?securityContext.?seccompProfile.?type.orValue(object.spec.?securityContext.?seccompProfile.?type.orValue('Unconfined')) in ['RuntimeDefault', 'Localhost'])
  pattern: {spec: {securityContext: &s {=(seccompProfile): {type: RuntimeDefault | Localhost}}, containers: [{=(securityContext): *s}]}}

- name: apparmor
  parameters: {profiles: [runtime/default]}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      key := sprintf("container.apparmor.security.beta.kubernetes.io/%v", [c.name])
      found := object.get(input.review.object.metadata, ["annotations", key], "runtime/default")
      count([p | p := input.parameters.profiles[_]; p == found]) == 0
      msg := sprintf("apparmor: container %v has the profile %v", [c.name, found])
    }
  cel:
  - "!has(object.metadata.annotations) || object.metadata.annotations.all(key, !key.startsWith('container.apparmor.security.beta.kubernetes.io/') || object.metadata.annotations[key] == 'runtime/default')"
  pattern: {metadata: {=(annotations): {"=(container.apparmor.security.beta.kubernetes.io/*)": runtime/default}}}

- name: host-namespaces
  rego: |
    violation[{"msg": msg}] {
      field := ["hostPID", "hostIPC", "hostNetwork"][_]
      input.review.object.spec[field]
      msg := sprintf("host-namespaces: %v is set", [field])
    }
  cel:
  - "!has(object.spec.hostPID) || !object.spec.hostPID"
  - "!has(object.spec.hostIPC) || !object.spec.hostIPC"
  - "!has(object.spec.hostNetwork) || !object.spec.hostNetwork"
  pattern: {spec: {=(hostPID): false, =(hostIPC): false, =(hostNetwork): false}}

- name: host-ports
  parameters: {min: 30000, max: 32767}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      port := c.ports[_].hostPort
      outside(port)
      msg := sprintf("host-ports: container %v uses port %v", [c.name, port])
    }
    outside(port) { port < input.parameters.min }
    outside(port) { port > input.parameters.max }
  cel:
  - variables.containers.all(c, !has(c.ports) || c.ports.all(p, !has(p.hostPort) || (p.hostPort >= 30000 && p.hostPort <= 32767)))
  pattern: {spec: {containers: [&host-ports {=(ports): [{=(hostPort): 30000-32767}]}], =(initContainers): [*host-ports]}}

- name: volume-types
  parameters: {types: [configMap, secret, emptyDir, projected, downwardAPI, persistentVolumeClaim, hostPath]}
  rego: |
    violation[{"msg": msg}] {
      volume := input.review.object.spec.volumes[_]
      used := {field | volume[field]; field != "name"}
      other := used - {type | type := input.parameters.types[_]}
      count(other) > 0
      msg := sprintf("volume-types: volume %v is of type %v", [volume.name, other])
    }
  cel:
  - "!has(object.spec.volumes) || object.spec.volumes.all(v, has(v.configMap) || has(v.secret) || has(v.emptyDir) || has(v.projected) || has(v.downwardAPI) || has(v.persistentVolumeClaim) || has(v.hostPath))"
  pattern: {spec: {=(volumes): [{X(nfs): "null", X(iscsi): "null", X(flexVolume): "null", X(gitRepo): "null"}]}}

- name: host-paths
  parameters: {prefixes: [/var/log, /run/metrics]}
  rego: |
    violation[{"msg": msg}] {
      volume := input.review.object.spec.volumes[_]
      not permitted(split(trim(volume.hostPath.path, "/"), "/"))
      msg := sprintf("host-paths: volume %v mounts %v", [volume.name, volume.hostPath.path])
    }
    permitted(parts) {
      prefix := split(trim(input.parameters.prefixes[_], "/"), "/")
      array.slice(parts, 0, count(prefix)) == prefix
    }
  cel:
  - "!has(object.spec.volumes) || object.spec.volumes.filter(v, has(v.hostPath)).all(v, ['/var/log/', '/run/metrics/'].exists(p, (v.hostPath.path + '/').startsWith(p)))"
  pattern: {spec: {=(volumes): [{=(hostPath): {path: /var/log/* | /run/metrics/*}}]}}

- name: registries
  parameters: {prefixes: [mirror.example/, partners.example/certified/, registry.example/]}
  rego: |
    violation[{"msg": msg}] {
      c := containers[_]
      not strings.any_prefix_match(c.image, input.parameters.prefixes)
      msg := sprintf("registries: container %v pulls %v", [c.name, c.image])
    }
  cel:
  - variables.containers.all(c, ['mirror.example/', 'partners.example/certified/', 'registry.example/'].exists(p, c.image.startsWith(p)))
  pattern: {spec: {containers: [&registries {image: mirror.example/* | partners.example/certified/* | registry.example/*}], =(initContainers): [*registries]}}

- name: tags
  parameters: {banned: [latest, main, dev], excusedImages: ["registry.example/tools/*"]}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      endswith(c.image, concat("", [":", input.parameters.banned[_]]))
      msg := sprintf("tags: container %v has a moving tag", [c.name])
    }
    violation[{"msg": msg}] {
      c := checked[_]
      not contains(c.image, ":")
      msg := sprintf("tags: container %v has no tag", [c.name])
    }
  cel:
  - variables.containers.all(c, c.image.contains(':') && !['latest', 'main', 'dev'].exists(t, c.image.endsWith(':' + t)))
  pattern: {spec: {containers: [&tags {image: "*:* & !*:latest & !*:main & !*:dev"}], =(initContainers): [*tags]}}

- name: limits
  parameters: {cpu: "4", memory: 8Gi}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      resource := ["cpu", "memory"][_]
      not c.resources.limits[resource]
      msg := sprintf("limits: container %v has no %v limit", [c.name, resource])
    }
    violation[{"msg": msg}] {
      c := checked[_]
      resource := ["cpu", "memory"][_]
      amount(c.resources.limits[resource]) > amount(input.parameters[resource])
      msg := sprintf("limits: container %v may use too much %v", [c.name, resource])
    }
    factors := {"m": 0.001, "Ki": 1024, "Mi": 1048576, "Gi": 1073741824}
    amount(text) = n { regex.match(`^[0-9]+$`, text); n := to_number(text) }
    amount(text) = n {
      factor := factors[suffix]
      endswith(text, suffix)
      n := to_number(trim_suffix(text, suffix)) * factor
    }
  cel:
  - variables.containers.all(c, has(c.resources.limits) && 'cpu' in c.resources.limits && quantity(c.resources.limits.cpu).compareTo(quantity('4')) <= 0)
  - variables.containers.all(c, has(c.resources.limits) && 'memory' in c.resources.limits && quantity(c.resources.limits.memory).compareTo(quantity('8Gi')) <= 0)
  pattern: {spec: {containers: [&limits {resources: {limits: {cpu: <=4, memory: <=8Gi}}}], =(initContainers): [*limits]}}

- name: requests
  parameters: {resources: [cpu, memory]}
  rego: |
    violation[{"msg": msg}] {
      c := checked[_]
      missing := {r | r := input.parameters.resources[_]} - {r | c.resources.requests[r]}
      count(missing) > 0
      msg := sprintf("requests: container %v does not request %v", [c.name, missing])
    }
  cel:
  - variables.containers.all(c, has(c.resources.requests) && ['cpu', 'memory'].all(r, r in c.resources.requests))
  pattern: {spec: {containers: [&requests {resources: {requests: {cpu: "?*", memory: "?*"}}}], =(initContainers): [*requests]}}

- name: probes
  parameters: {probes: [readinessProbe, livenessProbe], handlers: [exec, httpGet, tcpSocket, grpc]}
  rego: |
    violation[{"msg": msg}] {
      c := input.review.object.spec.containers[_]
      probe := input.parameters.probes[_]
      fields := {field | c[probe][field]}
      count(fields & {handler | handler := input.parameters.handlers[_]}) == 0
      msg := sprintf("probes: container %v has no %v", [c.name, probe])
    }
  cel:
  - object.spec.containers.all(c, has(c.readinessProbe) && has(c.livenessProbe))
  pattern: {spec: {containers: [{readinessProbe: {periodSeconds: ">0"}, livenessProbe: {periodSeconds: ">0"}}]}}

- name: labels
  parameters:
    labels: [{key: app.kubernetes.io/name, pattern: ""}, {key: owner, pattern: "^team-[a-z]+$"}]
  rego: |
    violation[{"msg": msg}] {
      missing := {label.key | label := input.parameters.labels[_]} - {key | input.review.object.metadata.labels[key]}
      count(missing) > 0
      msg := sprintf("labels: %v is missing", [missing])
    }
    violation[{"msg": msg}] {
      label := input.parameters.labels[_]
      label.pattern != ""
      value := input.review.object.metadata.labels[label.key]
      not regex.match(label.pattern, value)
      msg := sprintf("labels: %v is not a valid %v", [value, label.key])
    }
  cel:
  - has(object.metadata.labels) && ['app.kubernetes.io/name', 'owner'].all(key, key in object.metadata.labels)
  - object.metadata.?labels.?owner.orValue('').matches('^team-[a-z]+$')
  pattern: {metadata: {labels: {app.kubernetes.io/name: "?*", owner: "team-?*"}}}

- name: secrets-in-env
  parameters: {words: [PASSWORD, TOKEN, SECRET]}
  rego: |
    violation[{"msg": msg}] {
      c := containers[_]
      variable := c.env[_]
      variable.value
      contains(variable.name, input.parameters.words[_])
      msg := sprintf("secrets-in-env: container %v spells %v out", [c.name, variable.name])
    }
  cel:
  - variables.containers.all(c, !has(c.env) || c.env.all(e, !has(e.value) || !['PASSWORD', 'TOKEN', 'SECRET'].exists(w, e.name.contains(w))))
  pattern: {spec: {containers: [&secrets-in-env {=(env): [{(name): "*PASSWORD* | *TOKEN* | *SECRET*", X(value): "null"}]}], =(initContainers): [*secrets-in-env]}}

- name: service-account
  rego: |
    violation[{"msg": msg}] {
      spec := input.review.object.spec
      object.get(spec, "serviceAccountName", "default") == "default"
      mounts_token(spec)
      msg := "service-account: the default account's token is mounted"
    }
    mounts_token(spec) { object.get(spec, "automountServiceAccountToken", true) }
  cel:
  - object.spec.?serviceAccountName.orValue('default') != 'default' || !object.spec.?automountServiceAccountToken.orValue(true)
  pattern: {spec: {serviceAccountName: "!default"}}

- name: tolerations
  parameters: {reserved: [node-role.kubernetes.io/control-plane, dedicated.example/system]}
  rego: |
    violation[{"msg": msg}] {
      toleration := input.review.object.spec.tolerations[_]
      reaches(toleration)
      msg := sprintf("tolerations: %v reaches reserved nodes", [toleration])
    }
    reaches(toleration) { not toleration.key }
    reaches(toleration) { toleration.key == input.parameters.reserved[_] }
  cel:
  - "!has(object.spec.tolerations) || object.spec.tolerations.all(t, has(t.key) && !(t.key in ['node-role.kubernetes.io/control-plane', 'dedicated.example/system']))"
  pattern: {spec: {=(tolerations): [{key: "!node-role.kubernetes.io/control-plane & !dedicated.example/system"}]}}
