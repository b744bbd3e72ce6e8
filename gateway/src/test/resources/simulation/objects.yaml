# Valid objects that the API server changes when it creates them.
{apiVersion: v1, kind: Namespace, metadata: {name: new, labels: {kubernetes.io/metadata.name: other}}, status: {phase: Terminating}}
---
{apiVersion: v1, kind: Namespace, metadata: {generateName: new-}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {generateName: settings-, namespace: plain, uid: old, creationTimestamp: null}, data: {}}
---
{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: plain}, data: {a: YQ==, b: Yg==}, stringData: {b: é, c: ""}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: app, namespace: plain}, secrets: [{name: keys, kind: Secret}]}
---
{apiVersion: v1, kind: Service, metadata: {name: plain, namespace: plain}, spec: {ports: [{port: 80}], externalIPs: [192.0.2.1]}}
---
{apiVersion: v1, kind: Service, metadata: {name: headless, namespace: plain}, spec: {clusterIP: None, selector: {app: a}}}
---
{apiVersion: v1, kind: Service, metadata: {name: manual, namespace: plain}, spec: {clusterIP: None}}
---
{apiVersion: v1, kind: Service, metadata: {name: alias, namespace: plain}, spec: {type: ExternalName, externalName: example.com}}
---
apiVersion: v1
kind: Service
metadata: {name: nodes, namespace: plain}
spec: {type: NodePort, sessionAffinity: ClientIP, ipFamilyPolicy: PreferDualStack, ports: [{port: 80, targetPort: http}]}
---
apiVersion: v1
kind: Service
metadata: {name: balanced, namespace: plain}
spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{hostname: example.com}]}}
---
apiVersion: v1
kind: Service
metadata: {name: direct, namespace: plain}
spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: copy, namespace: bounded}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSource: {kind: PersistentVolumeClaim, name: a}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: classless, namespace: plain}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: ""
  resources: {requests: {storage: 1Gi}}
  dataSourceRef: {apiGroup: example.com, kind: Widget, name: a}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1000M}, hostPath: {path: /disk}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: more, namespace: plain}
spec: {limits: [{type: Container, max: {cpu: 2}, min: {memory: 1Mi}}]}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: plain}, spec: {hard: {pods: 1000}}}
---
{apiVersion: v1, kind: Node, metadata: {name: other}, spec: {podCIDR: 10.0.0.0/24}, status: {capacity: {cpu: 2}}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: manual, namespace: plain}, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}
---
{apiVersion: v1, kind: PodTemplate, metadata: {name: app, namespace: plain}, template: {spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: shared, namespace: plain}
spec:
  resources: {limits: {cpu: 2, memory: 1Gi}}
  volumes: [{name: own, emptyDir: {}}]
  initContainers:
    - {name: sidecar, image: a, restartPolicy: Always, resources: {requests: {cpu: 100m}}}
    - {name: setup, image: a, resources: {requests: {cpu: 1}}}
  containers:
    - name: a
      image: a
      resources: {requests: {cpu: 200m}}
      volumeMounts: [{name: own, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]
---
apiVersion: v1
kind: Pod
metadata: {name: at-the-bounds, namespace: bounded}
spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 500m}, limits: {cpu: 2}}}, {name: b, image: b}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual, namespace: plain}
spec:
  manualSelector: true
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: unlabelled-, namespace: plain}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: app, namespace: plain}
spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: app, namespace: plain}
spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}, behavior: {scaleUp: {selectPolicy: Min}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: app, namespace: plain}, spec: {maxUnavailable: 0, selector: {}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: out, namespace: plain}, spec: {egress: [{ports: [{port: 53}]}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: closed, namespace: plain}, spec: {egress: []}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: app, namespace: plain}
spec: {defaultBackend: {service: {name: app, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: annotated, namespace: plain, annotations: {kubernetes.io/ingress.class: old}}
spec: {defaultBackend: {service: {name: app, port: {number: 80}}}}
---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: inner}, spec: {controller: example.com/a, parameters: {kind: A, name: a}}}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: app, namespace: plain}, addressType: IPv4, ports: [{port: 80}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers, namespace: plain}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: User, name: a}, {kind: Group, name: b}, {kind: ServiceAccount, name: c}]
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: nothing}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: lowest}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: other}, handler: other}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: other}, provisioner: example.com/a}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disks.example.com}}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: gold}, driverName: example.com, parameters: {a: b}}
---
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu, namespace: plain}
spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu}}]}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: batch}
spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}
---
{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, metadata: {name: batch}, spec: {priorityLevelConfiguration: {name: batch}}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.metrics.example.com}
spec: {group: metrics.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: plain, name: a}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Cluster
  preserveUnknownFields: false
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            list: {type: array, default: [], items: {type: integer, nullable: false, minimum: 0, enum: [0, 1]}}
            map: {type: object, additionalProperties: {type: string, description: ""}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: other}
webhooks:
  - name: other.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: plain, name: a}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: other}
webhooks: [{name: other.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: "https://example.com"}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: other}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "true"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: other}
spec: {policyName: other, validationActions: [Deny], matchResources: {}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: empty, namespace: plain, labels: {}, unknown: 1}, unknown: 1}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: full, namespace: plain}
status: {phase: Done}
spec:
  size: null
  note: null
  owner: null
  tls: {unknown: 1}
  parts: [{}, null, {weight: 0, unknown: 1}]
  byName: {a: {}, b: {port: http}, c: null}
  free: {unknown: {kept: null}, known: {pruned: 1}}
  anything: [{kept: 1}]
  embedded: {apiVersion: v1, kind: Thing, metadata: {name: a, unknown: 1}, spec: {pruned: 1}, unknown: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: none-shared, namespace: plain}
spec: {resources: {}, containers: [{name: a, image: a, resources: {limits: {cpu: 1, memory: 1Gi}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: huge-pages, namespace: plain}
spec: {resources: {requests: {cpu: 2}}, containers: [{name: a, image: a, resources: {limits: {cpu: 1, hugepages-2Mi: 2Mi}}}]}
