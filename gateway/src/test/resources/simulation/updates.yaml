# Objects that are applied twice: `both` with `before`, and then `both` with `after`.
# `clientSideOnly` marks an update that cannot be foreseen without a record of the previous manifest.
both:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: changed, namespace: plain, annotations: {meta.helm.sh/release-name: shop}}
  spec: {replicas: 0, selector: {matchLabels: {app: changed}}, template: {metadata: {labels: {app: changed}}}}
before:
  metadata: {labels: {dropped: a}}
  spec:
    template:
      spec:
        securityContext: {runAsNonRoot: true}
        containers: [{name: a, image: "a:1", livenessProbe: {tcpSocket: {port: 80}}}, {name: dropped, image: b}]
after:
  spec: {template: {spec: {containers: [{name: added, image: c}, {name: a, image: "a:2"}]}}}
---
both:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: changed, namespace: plain}
  spec:
    selector: {matchLabels: {app: daemon}}
    template: {metadata: {labels: {app: daemon}}, spec: {nodeSelector: {disk: none}}}
before: {spec: {template: {spec: {containers: [{name: a, image: "a:1"}]}}}}
after: {spec: {template: {spec: {containers: [{name: a, image: "a:2"}]}}}}
---
both: {apiVersion: v1, kind: Pod, metadata: {name: changed, namespace: limited}}
before: {spec: {containers: [{name: a, image: "a:1"}]}}
after: {spec: {containers: [{name: a, image: "a:2"}]}}
---
both:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: changed, namespace: plain}
  spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
before: {}
after: {spec: {parallelism: 2}}
---
both: {apiVersion: v1, kind: Service, metadata: {name: kept, namespace: plain}, spec: {type: NodePort}}
before: {spec: {ports: [{name: a, port: 80}]}}
after: {spec: {ports: [{name: a, port: 80}, {name: b, port: 81}]}}
---
both: {apiVersion: v1, kind: Service, metadata: {name: opened, namespace: plain}, spec: {ports: [{port: 80}]}}
before: {}
after: {spec: {type: LoadBalancer}}
---
both: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: changed, namespace: plain}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
before: {}
after: {metadata: {labels: {added: a}}}
---
both: {apiVersion: v1, kind: Namespace, metadata: {name: labelled}}
before: {}
after: {metadata: {labels: {added: a}}}
---
clientSideOnly: true
both: {apiVersion: v1, kind: Namespace, metadata: {name: changed}}
before: {metadata: {labels: {dropped: a}}}
after: {metadata: {labels: {added: a}}}
---
both: {apiVersion: v1, kind: Secret, metadata: {name: changed, namespace: plain}}
before: {data: {dropped: YQ==}}
after: {stringData: {added: b}}
---
both: {apiVersion: example.com/v1, kind: Widget, metadata: {name: changed, namespace: plain}}
before: {spec: {size: 5, note: dropped, parts: [{weight: 1}, {}]}}
after: {spec: {parts: [{}]}}
---
clientSideOnly: true
both: {apiVersion: v1, kind: Service, metadata: {name: closed, namespace: plain}, spec: {ports: [{port: 80}]}}
before: {spec: {type: LoadBalancer, externalTrafficPolicy: Local}}
after: {spec: {type: ClusterIP}}
---
clientSideOnly: true
both: {apiVersion: v1, kind: Service, metadata: {name: moved, namespace: plain}, spec: {ports: [{port: 80}]}}
before: {spec: {type: NodePort}}
after: {spec: {type: ExternalName, externalName: example.com}}
---
clientSideOnly: true
both:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: recreated, namespace: plain}
  spec:
    replicas: 0
    selector: {matchLabels: {app: recreated}}
    template: {metadata: {labels: {app: recreated}}, spec: {containers: [{name: a, image: a}]}}
before: {}
after: {spec: {strategy: {type: Recreate}}}
