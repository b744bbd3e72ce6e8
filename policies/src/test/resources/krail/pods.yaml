policy: pod_no_exec
cases:
  - name: denies an exec
    object: {kind: PodExecOptions, metadata: null, command: [sh]}
    request: {operation: CONNECT, subResource: exec, name: web, resource: {group: '', version: v1, resource: pods}}
    expect:
      denied:
        - 'PodExec web had violation: No pod exec: Execing into a Pod is forbidden without an exemption'
  - name: lets an attach through
    object: {kind: PodAttachOptions, metadata: null}
    request: {operation: CONNECT, subResource: attach, name: web, resource: {group: '', version: v1, resource: pods}}
    expect: {}
---
policy: pod_no_bind_mounts
cases:
  - name: counts each volume
    pod: {volumes: [{hostPath: {path: /a}}, {emptyDir: {}}, {hostPath: {path: /b}}]}
    expect:
      denied:
        - 'Pod web had violation: Host Bind Mounts: host bind mounts are forbidden'
        - 'Pod web had violation: Host Bind Mounts: host bind mounts are forbidden'
  - name: takes null for missing
    pod: {volumes: [{emptyDir: {}, hostPath: null}]}
    expect: {}
---
policy: pod_no_docker_sock
cases:
  - name: finds the socket
    pod: {volumes: [{emptyDir: {}}, {hostPath: {path: /var/run/docker.sock}}]}
    expect:
      denied:
        - 'Pod web had violation: Docker Sock Mount: mounting the Docker socket is forbidden'
  - name: needs the exact path
    pod: {volumes: [{hostPath: {path: /var/run}}]}
    expect: {}
---
policy: pod_no_root_user
cases:
  - name: names containers, then init containers, then the Pod
    pod: {initContainers: [{name: b, securityContext: {runAsUser: 0}}], containers: [{name: a}]}
    expect:
      denied:
        - 'Pod web had violation: No Root user: Container a can run as the root user which is forbidden'
        - 'Pod web had violation: No Root user: Container b can run as the root user which is forbidden'
        - 'Pod web had violation: No Root user: Running as the root user is forbidden'
  - name: does not let a container inherit
    pod: {securityContext: {runAsNonRoot: true}, containers: [{name: a}]}
    expect:
      denied:
        - 'Pod web had violation: No Root user: Container a can run as the root user which is forbidden'
  - name: objects to an empty Pod context
    pod: {securityContext: {}, containers: [{name: a, securityContext: {runAsUser: 7}}]}
    expect:
      denied:
        - 'Pod web had violation: No Root user: Running as the root user is forbidden'
  - name: needs no Pod context
    pod: {containers: [{name: a, securityContext: {runAsUser: 7}}, {name: b, securityContext: {runAsNonRoot: true}}]}
    expect: {}
  - name: takes a Pod user
    pod: {securityContext: {runAsUser: 7}, containers: [{name: a, securityContext: {runAsUser: 7}}]}
    expect: {}
  - name: judges only the new debug container
    request: {operation: UPDATE, subResource: ephemeralcontainers, oldObject: {spec: {ephemeralContainers: [{name: old}]}}}
    pod: {securityContext: {}, containers: [{name: a}], ephemeralContainers: [{name: old}, {name: new}]}
    expect:
      denied:
        - 'Pod web had violation: No Root user: Container new can run as the root user which is forbidden'
---
policy: pod_immutable_reference
cases:
  - name: wants one whole digest
    pod: {containers: [{image: 'a:1'}, {image: 'a@sha256:abc'}, {image: 'a@b@sha256:0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f'}, {image: 'a@sha256:0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F'}]}
    expect:
      denied:
        - 'Pod web had violation: Immutable Image Reference: image tag must include its sha256 digest'
        - 'Pod web had violation: Immutable Image Reference: image tag must include its sha256 digest'
        - 'Pod web had violation: Immutable Image Reference: image tag must include its sha256 digest'
        - 'Pod web had violation: Immutable Image Reference: image tag must include its sha256 digest'
  - name: takes a digest
    pod: {containers: [{image: 'a:1@sha256:0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f'}]}
    expect: {}
---
policy: pod_no_tiller
cases:
  - name: finds it
    pod: {initContainers: [{image: 'example.com/helm/tiller:v2'}]}
    expect:
      denied:
        - 'Pod web had violation: No Tiller: Helm Tiller is forbidden from running'
  - name: needs the slash
    pod: {containers: [{image: tiller}]}
    expect: {}
---
policy: pod_trusted_repository
settings: {policy_trusted_repository_regexes: ['^own\.example/', base]}
cases:
  - name: names each image
    pod: {containers: [{image: other.example/a}, {image: own.example/a}]}
    expect:
      denied:
        - 'Pod web had violation: Trusted Image Repository: image must be sourced from a trusted repository. Untrusted Images: other.example/a'
  - name: does not anchor a pattern
    pod: {containers: [{image: own.example/a}, {image: b/base/c}]}
    expect: {}
  - name: trusts nothing without patterns
    settings: {}
    pod: {containers: [{image: a}]}
    expect:
      denied:
        - 'Pod web had violation: Trusted Image Repository: image must be sourced from a trusted repository. Untrusted Images: a'
---
policy: pod_no_host_network
cases:
  - name: is set
    pod: {hostNetwork: true}
    expect:
      denied:
        - 'Pod web had violation: No Host Network: Using the host network is forbidden'
  - name: is not set
    pod: {hostNetwork: false}
    expect: {}
---
policy: pod_no_privileged_container
cases:
  - name: counts every sort of container
    pod: {containers: [{securityContext: {privileged: true}}], initContainers: [{securityContext: {privileged: true}}], ephemeralContainers: [{securityContext: {privileged: true}}]}
    expect:
      denied:
        - 'Pod web had violation: No Privileged Container: Using privileged containers is forbidden'
        - 'Pod web had violation: No Privileged Container: Using privileged containers is forbidden'
        - 'Pod web had violation: No Privileged Container: Using privileged containers is forbidden'
  - name: takes false
    pod: {containers: [{securityContext: {privileged: false}}, {name: b}]}
    expect: {}
  - name: judges only the new debug container
    request: {operation: UPDATE, subResource: ephemeralcontainers, oldObject: {spec: {ephemeralContainers: [{name: old}]}}}
    pod: {containers: [{securityContext: {privileged: true}}], ephemeralContainers: [{name: old, securityContext: {privileged: true}}, {name: new, securityContext: {privileged: true}}]}
    expect:
      denied:
        - 'Pod web had violation: No Privileged Container: Using privileged containers is forbidden'
---
policy: pod_no_new_capabilities
cases:
  - name: counts a container once
    pod: {containers: [{securityContext: {capabilities: {add: [NET_ADMIN, CHOWN]}}}]}
    expect:
      denied:
        - 'Pod web had violation: No New Capabilities: Adding additional capabilities is forbidden'
  - name: lets them be dropped
    pod: {containers: [{securityContext: {capabilities: {add: [], drop: [ALL]}}}]}
    expect: {}
---
policy: pod_no_host_pid
cases:
  - name: is set
    pod: {hostPID: true}
    expect:
      denied:
        - 'Pod web had violation: No Host PID: Using the host PID namespace is forbidden'
  - name: is not set
    pod: {}
    expect: {}
---
policy: pod_safe_to_evict
cases:
  - name: counts each volume
    object: {metadata: {name: web, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}}}
    pod: {volumes: [{emptyDir: {}}, {hostPath: {}}, {secret: {}}]}
    expect:
      denied:
        - 'Pod web had violation: Safe to evict: annotation is required for Pods that use emptyDir or hostPath mounts to enable cluster autoscaling'
        - 'Pod web had violation: Safe to evict: annotation is required for Pods that use emptyDir or hostPath mounts to enable cluster autoscaling'
  - name: takes the annotation
    object: {metadata: {name: web, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'}}}
    pod: {volumes: [{emptyDir: {}}]}
    expect: {}
  - name: takes it from a job template
    object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {jobTemplate: {metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'}}, spec: {template: {spec: {volumes: [{emptyDir: {}}]}}}}}}
    expect: {}
---
policy: pod_no_shareprocessnamespace
cases:
  - name: is set
    pod: {shareProcessNamespace: true}
    expect:
      denied:
        - 'Pod web had violation: No ShareProcessNamespace: sharing the process namespace among containers in a Pod is forbidden.'
  - name: is not set
    pod: {shareProcessNamespace: false}
    expect: {}
---
policy: pod_deny_unconfined_apparmor_policy
cases:
  - name: finds the annotation
    object: {metadata: {name: web, annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}}
    expect:
      denied:
        - 'Pod web had violation: Unconfined AppArmor pod: Setting AppArmor annonation on Pod to unconfined is forbidden without an exception'
  - name: takes another profile
    object: {metadata: {name: web, annotations: {container.apparmor.security.beta.kubernetes.io/a: runtime/default, other: unconfined}}}
    expect: {}
  - name: finds the field, and counts a container once
    object: {metadata: {name: web, annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}}
    pod: {securityContext: {appArmorProfile: {type: Unconfined}}, containers: [{name: a}, {name: b}, {name: c, securityContext: {appArmorProfile: {type: RuntimeDefault}}}]}
    expect:
      denied:
        - 'Pod web had violation: Unconfined AppArmor pod: Setting AppArmor annonation on Pod to unconfined is forbidden without an exception'
        - 'Pod web had violation: Unconfined AppArmor pod: Setting AppArmor annonation on Pod to unconfined is forbidden without an exception'
  - name: leaves templates alone
    object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}}}}
    expect: {}
