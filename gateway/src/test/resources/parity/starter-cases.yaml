# A case runs for every kind, or for those that `kinds` matches. `pod` is merged into a template
# whose one container is {name: main, image: nginx}. With `change`, it is an update that merges
# that into the template, and `outerChange` into the object. Without `denied`, it is allowed.
allowed-registries:
  - name: listed registries and repositories, however they are written
    pod:
      spec:
        containers:
          - {name: a, image: registry.example.com/web}
          - {name: b, image: "registry.example.com/shop/web:1@sha256:0a"}
          - {name: c, image: busybox}
          - {name: d, image: "library/busybox:1"}
          - {name: e, image: "docker.io/busybox@sha256:0a"}
          - {name: f, image: index.docker.io/library/busybox}
  - name: a short name is on docker.io
    denied: "images must come from registry.example.com or docker.io/library/busybox; change the image of: main (docker.io/library/nginx)"
  - name: names that only look alike
    pod:
      spec:
        containers:
          - {name: a, image: registry.example.com.evil.io/web}
          - {name: b, image: "registry.example.com:5000/web:1"}
          - {name: c, image: evil.io/registry.example.com/web}
          - {name: d, image: "registry.example.com:1"}
          - {name: e, image: busybox-evil}
          - {name: f, image: evil/busybox}
          - {name: g, image: localhost/busybox}
          - {name: h, image: registry-example.com/web}
    denied: >-
      images must come from registry.example.com or docker.io/library/busybox; change the image of:
      a (registry.example.com.evil.io/web), b (registry.example.com:5000/web),
      c (evil.io/registry.example.com/web), d (docker.io/library/registry.example.com),
      e (docker.io/library/busybox-evil), f (docker.io/evil/busybox), g (localhost/busybox),
      h (registry-example.com/web)
  - name: init containers and image volumes
    pod:
      spec:
        containers: [{name: main, image: busybox}]
        initContainers: [{name: setup, image: evil.io/a}]
        volumes: [{name: scratch, emptyDir: {}}, {name: model, image: {reference: evil.io/b}}]
    denied: "images must come from registry.example.com or docker.io/library/busybox; change the image of: setup (evil.io/a), volume model (evil.io/b)"
  - {name: kube-system is left out, namespace: kube-system}
  - {name: an old object is relabelled, change: {}, outerChange: {metadata: {labels: {a: b}}}}
  - name: an old Pod is debugged with an allowed image
    kinds: Pod
    subResource: ephemeralcontainers
    change: {spec: {ephemeralContainers: [{name: debugger, image: busybox}]}}
  - name: an old Pod is debugged with another image
    kinds: Pod
    subResource: ephemeralcontainers
    change: {spec: {ephemeralContainers: [{name: debugger, image: evil.io/a}]}}
    denied: "images must come from registry.example.com or docker.io/library/busybox; change the image of: debugger (evil.io/a)"
  - name: a new tag is a new image
    change: {spec: {containers: [{name: main, image: "nginx:2"}]}}
    denied: "images must come from registry.example.com or docker.io/library/busybox; change the image of: main (docker.io/library/nginx)"
  - name: a rollout whose Pods would be refused
    kinds: (?!Pod$).*
    change: {metadata: {annotations: {restarted: now}}}
    denied: "images must come from registry.example.com or docker.io/library/busybox; change the image of: main (docker.io/library/nginx)"
required-labels:
  - {name: present, pod: {metadata: {labels: {app.kubernetes.io/name: web}}}}
  - name: no labels
    kinds: Pod
    denied: "required labels are missing; give the Pod a value for: app.kubernetes.io/name"
  - name: empty in the template, and set on the workload
    kinds: (?!Pod$).*
    pod: {metadata: {labels: {app.kubernetes.io/name: ""}}}
    outerChange: {metadata: {labels: {app.kubernetes.io/name: web}}}
    denied: "required labels are missing; give the Pod template a value for: app.kubernetes.io/name"
  - {name: kube-system is left out, namespace: kube-system}
  - {name: an old object is relabelled, change: {}, outerChange: {metadata: {labels: {a: b}}}}
  - name: a Pod loses the label
    kinds: Pod
    pod: {metadata: {labels: {app.kubernetes.io/name: web}}}
    change: {metadata: {labels: null}}
    denied: "required labels are missing; give the Pod a value for: app.kubernetes.io/name"
resource-limits:
  - name: at the maximums
    pod: {spec: {containers: [{name: main, resources: {limits: {cpu: 8, memory: 32768Mi}}}]}}
  - name: missing in whole or in part
    pod: {spec: {initContainers: [{name: setup, resources: {limits: {cpu: 1}}}]}}
    denied: "limits are required; set resources.limits for cpu and memory in: main, setup"
  - {name: set on the Pod, pod: {spec: {resources: {limits: {cpu: 1, memory: 1Gi}}}}}
  - name: set in part on the Pod
    pod: {spec: {resources: {limits: {cpu: 1}}}}
    denied: "limits are required; set resources.limits for memory in: main"
  - name: too much cpu
    pod: {spec: {containers: [{name: main, resources: {limits: {cpu: 8001m, memory: 1Gi}}}]}}
    denied: "the cpu limit may be at most 8; lower it for: main"
  - name: too much memory, through the Pod
    pod: {spec: {resources: {limits: {cpu: 1, memory: 35G}}}}
    denied: "the memory limit may be at most 32Gi; lower it for: main"
  - {name: kube-system is left out, namespace: kube-system}
  - {name: an old object is relabelled, change: {}, outerChange: {metadata: {labels: {a: b}}}}
  - name: an ephemeral container needs none
    kinds: Pod
    subResource: ephemeralcontainers
    change: {spec: {ephemeralContainers: [{name: debugger, image: busybox}]}}
  - name: resized past the maximum
    kinds: Pod
    subResource: resize
    pod: {spec: {containers: [{name: main, resources: {limits: {cpu: 1}}}]}}
    change: {spec: {containers: [{name: main, resources: {limits: {cpu: 9}}}]}}
    denied: "the cpu limit may be at most 8; lower it for: main"
  - name: a limit of zero
    pod: {spec: {containers: [{name: main, resources: {limits: {cpu: "0", memory: 1Gi}}}]}}
    denied: "a limit of zero is no limit; raise it for: main"
  - name: a resize to zero
    kinds: Pod
    subResource: resize
    pod: {spec: {containers: [{name: main, resources: {limits: {cpu: 1}}}]}}
    change: {spec: {containers: [{name: main, resources: {limits: {cpu: 0}}}]}}
    denied: "a limit of zero is no limit; raise it for: main"
  - name: an old Pod is shrunk
    kinds: Pod
    subResource: resize
    pod: {spec: {containers: [{name: main, resources: {limits: {cpu: 16}}}]}}
    change: {spec: {containers: [{name: main, resources: {limits: {cpu: 12}}}]}}
pod-security-baseline:
  - {name: a plain Pod}
  - name: the Pod and a container are named
    pod:
      spec:
        securityContext: {seccompProfile: {type: Unconfined}}
        initContainers: [{name: setup, securityContext: {seccompProfile: {type: Unconfined}}}]
    denied: "seccomp must stay on; set securityContext.seccompProfile.type to RuntimeDefault or Localhost in: the Pod, setup"
  - {name: kube-system is left out, namespace: kube-system, pod: {spec: {hostPID: true}}}
  - name: an old object is relabelled
    pod: {spec: {hostPID: true}}
    change: {}
    outerChange: {metadata: {labels: {a: b}}}
pod-security-restricted:
  - name: a plain Pod
    denied: "privilege escalation must be off; set securityContext.allowPrivilegeEscalation to false in: main"
  - {name: kube-system is left out, namespace: kube-system}
  - {name: an old workload is scaled, kinds: Deployment|ReplicaSet, change: {}, outerChange: {spec: {replicas: 0}}}
  - name: an old Pod loses its finalizer
    kinds: Pod
    pod: {metadata: {finalizers: [example.com/hold]}}
    change: {metadata: {finalizers: null}}
