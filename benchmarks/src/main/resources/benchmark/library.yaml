# Twenty templates of the Gatekeeper library, by their folders, with parameters that the usual Pods meet.
# "denies" names the benchmark's faults that a template finds, each with a part of its message.
- folder: general/allowedrepos
  parameters: {repos: [mirror.example/, partners.example/certified/, registry.example/]}
  denies: {registries: invalid image repo}
- folder: general/containerlimits
  parameters: {cpu: "4", memory: 8Gi}
  denies: {limits: memory limit}
- folder: general/containerrequests
  parameters: {cpu: "1", memory: 1Gi}
- folder: general/containerresourceratios
  parameters: {ratio: "32"}
- folder: general/containerresources
  parameters: {limits: [cpu, memory], requests: [cpu, memory]}
  denies: {requests: requests defined}
- folder: general/disallowedtags
  parameters: {tags: [latest, main, dev], exemptImages: ["registry.example/tools/*"]}
  denies: {tags: disallowed tag}
- folder: general/requiredlabels
  parameters: {labels: [{key: app.kubernetes.io/name}, {key: owner, allowedRegex: "^team-[a-z]+$"}]}
  denies: {labels: allowed regex}
- folder: general/requiredprobes
  parameters: {probes: [readinessProbe, livenessProbe], probeTypes: [exec, httpGet, tcpSocket]}
  denies: {probes: livenessProbe}
- folder: pod-security-policy/allow-privilege-escalation
  parameters: {exemptImages: ["registry.example/system/*"]}
  denies: {escalation: Privilege escalation}
- folder: pod-security-policy/apparmor
  parameters: {allowedProfiles: [runtime/default]}
  denies: {apparmor: AppArmor profile}
- folder: pod-security-policy/capabilities
  parameters: {allowedCapabilities: [NET_BIND_SERVICE], requiredDropCapabilities: [ALL], exemptImages: ["registry.example/system/*"]}
  denies: {capabilities: disallowed capability}
- folder: pod-security-policy/forbidden-sysctls
  parameters: {forbiddenSysctls: ["kernel.*"]}
- folder: pod-security-policy/host-filesystem
  parameters: {allowedHostPaths: [{pathPrefix: /var/log}, {pathPrefix: /run/metrics}]}
  denies: {host-paths: HostPath volume}
- folder: pod-security-policy/host-namespaces
- folder: pod-security-policy/host-network-ports
  parameters: {hostNetwork: false, min: 30000, max: 32767}
  denies: {host-namespaces: hostNetwork, host-ports: hostPort}
- folder: pod-security-policy/privileged-containers
  parameters: {exemptImages: ["registry.example/system/*", "registry.example/cni:v3"]}
  denies: {privileged: Privileged container}
- folder: pod-security-policy/read-only-root-filesystem
  parameters: {exemptImages: ["registry.example/legacy/*"]}
  denies: {read-only-root: read-only root}
- folder: pod-security-policy/seccompv2
  parameters: {allowedProfiles: [RuntimeDefault, Localhost]}
  denies: {seccomp: Seccomp profile}
- folder: pod-security-policy/users
  parameters:
    runAsUser: &ids {rule: MustRunAs, ranges: [{min: 1000, max: 1999}, {min: 10000, max: 65535}]}
    runAsGroup: *ids
  denies: {users: disallowed user}
- folder: pod-security-policy/volumes
  parameters: {volumes: [configMap, secret, emptyDir, projected, downwardAPI, persistentVolumeClaim, hostPath]}
  denies: {volume-types: volume type}
