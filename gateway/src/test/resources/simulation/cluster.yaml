# What the admission plugins read in SimulationIT.
{apiVersion: v1, kind: Namespace, metadata: {name: plain}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: limited}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: bounded}}
---
{apiVersion: v1, kind: Node, metadata: {name: node, labels: {disk: ssd, sandbox: "true"}}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: defaults, namespace: limited}
spec:
  limits: [{type: Container, max: {cpu: 4}, default: {memory: 2048Mi}, defaultRequest: {cpu: 0.1}}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds, namespace: bounded}
spec:
  limits:
    - {type: Container, min: {cpu: 100m}, max: {cpu: 2}, default: {cpu: 1}, maxLimitRequestRatio: {cpu: 4}}
    - {type: Pod, max: {cpu: 3}}
    - {type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 10Gi}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: puller, namespace: plain}, imagePullSecrets: [{name: registry}]}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: puller, namespace: limited}, automountServiceAccountToken: false}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 10, globalDefault: true}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 500, preemptionPolicy: Never}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
overhead: {podFixed: {cpu: 250m}}
scheduling:
  nodeSelector: {sandbox: "true"}
  tolerations: [{key: sandbox, operator: Exists}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: example.com/disks
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.com/disks}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: edge, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}
spec: {controller: example.com/edge}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, default: {}, properties: {phase: {type: string, default: New}}}
            spec:
              type: object
              default: {}
              properties:
                size: {type: integer, default: 3}
                note: {type: string}
                owner: {type: string, nullable: true, default: nobody}
                tls: {type: object, properties: {enabled: {type: boolean, default: true}}}
                parts: {type: array, items: {type: object, default: {}, properties: {weight: {type: number, default: 1.5}}}}
                byName: {type: object, additionalProperties: {type: object, properties: {port: {x-kubernetes-int-or-string: true, default: 80}}}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: object}}}
                anything: {x-kubernetes-preserve-unknown-fields: true}
                embedded: {type: object, x-kubernetes-embedded-resource: true, properties: {spec: {type: object}}}
