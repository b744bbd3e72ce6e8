# The defaults of Kubernetes 1.34 that are constants, by the struct names of built-in-schemas.txt.
# ComputedDefaults has the rest. A value is set, at any depth, only where the object has none.
# An entry is such values, or a list of steps: a step applies `set` if the struct matches `when`, in
# which null stands for an unset field, and {} and [] for any map and any list.

admissionregistration.v1.MatchResources: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}
admissionregistration.v1.MutatingWebhook:
  - set: &webhook {failurePolicy: Fail, matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, timeoutSeconds: 10}
  - set: {reinvocationPolicy: Never}
admissionregistration.v1.NamedRuleWithOperations: {scope: "*"}
admissionregistration.v1.RuleWithOperations: {scope: "*"}
admissionregistration.v1.ServiceReference: {port: 443}
admissionregistration.v1.ValidatingAdmissionPolicySpec: {failurePolicy: Fail}
admissionregistration.v1.ValidatingWebhook: *webhook
apiextensions.v1.CustomResourceDefinitionSpec: {conversion: {strategy: None}}
apiextensions.v1.ServiceReference: {port: 443}
apiregistration.v1.ServiceReference: {port: 443}

apps.v1.DaemonSet: {metadata: {annotations: {deprecated.daemonset.template.generation: "0"}}}
apps.v1.DaemonSetSpec: {revisionHistoryLimit: 10}
apps.v1.DaemonSetUpdateStrategy:
  - set: {type: RollingUpdate}
  - {when: {type: RollingUpdate}, set: {rollingUpdate: {maxUnavailable: 1, maxSurge: 0}}}
  - &unused {when: {rollingUpdate: {}}, set: {rollingUpdate: {maxUnavailable: 0, maxSurge: 0}}}
apps.v1.DeploymentSpec: {replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}
apps.v1.DeploymentStrategy:
  - set: {type: RollingUpdate}
  - {when: {type: RollingUpdate}, set: {rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}}}
  - *unused
apps.v1.ReplicaSetSpec: {replicas: 1}
apps.v1.StatefulSetSpec:
  replicas: 1
  revisionHistoryLimit: 10
  podManagementPolicy: OrderedReady
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
apps.v1.StatefulSetUpdateStrategy:
  - {when: {type: null}, set: {type: RollingUpdate, rollingUpdate: {}}}
  - {when: {type: RollingUpdate, rollingUpdate: {}}, set: {rollingUpdate: {partition: 0}}}

autoscaling.v1.HorizontalPodAutoscaler:
  - set: {spec: {minReplicas: 1}}
  - {when: {metadata: {annotations: null}}, set: &cpu {spec: {targetCPUUtilizationPercentage: 80}}}
  - {when: {metadata: {annotations: {autoscaling.alpha.kubernetes.io/metrics: null}}}, set: *cpu}
autoscaling.v2.HorizontalPodAutoscalerBehavior:
  scaleUp:
    stabilizationWindowSeconds: 0
    selectPolicy: Max
    policies: [{type: Pods, value: 4, periodSeconds: 15}, {type: Percent, value: 100, periodSeconds: 15}]
  scaleDown: {selectPolicy: Max, policies: [{type: Percent, value: 100, periodSeconds: 15}]}
autoscaling.v2.HorizontalPodAutoscalerSpec:
  minReplicas: 1
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]

batch.v1.CronJobSpec: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}
# These are the Job's and not its spec's, so a CronJob's template does not get them.
batch.v1.Job:
  - {when: {spec: {parallelism: null}}, set: {spec: {completions: 1, parallelism: 1}}}
  - {when: {spec: {backoffLimitPerIndex: null}}, set: {spec: {backoffLimit: 6}}}
  - {when: {spec: {podFailurePolicy: {}}}, set: {spec: {podReplacementPolicy: Failed}}}
  - set:
      spec: {backoffLimit: 2147483647, completionMode: NonIndexed, suspend: false, manualSelector: false, podReplacementPolicy: TerminatingOrFailed}
batch.v1.PodFailurePolicyOnPodConditionsPattern: {status: "True"}

core.v1.AzureDiskVolumeSource: {cachingMode: ReadWrite, fsType: ext4, readOnly: false, kind: Shared}
core.v1.ConfigMapVolumeSource: &files {defaultMode: 420}
core.v1.Container: &container {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
core.v1.ContainerPort: {protocol: TCP}
core.v1.DownwardAPIVolumeSource: *files
core.v1.EndpointPort: {protocol: TCP}
core.v1.EphemeralContainer: *container
core.v1.FileKeySelector: {optional: false}
core.v1.GRPCAction: {service: ""}
core.v1.HTTPGetAction: {path: /, scheme: HTTP}
core.v1.HostPathVolumeSource: {type: ""}
core.v1.ISCSIPersistentVolumeSource: {iscsiInterface: default}
core.v1.ISCSIVolumeSource: {iscsiInterface: default}
core.v1.NamespaceStatus: {phase: Active}
core.v1.ObjectFieldSelector: {apiVersion: v1}
core.v1.PersistentVolume: {spec: {persistentVolumeReclaimPolicy: Retain, volumeMode: Filesystem}, status: {phase: Pending}}
core.v1.PersistentVolumeClaim: {status: {phase: Pending}}
core.v1.PersistentVolumeClaimSpec: {volumeMode: Filesystem}
core.v1.Pod: {spec: {enableServiceLinks: true}}
core.v1.PodSpec:
  dnsPolicy: ClusterFirst
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
core.v1.Probe: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
core.v1.ProjectedVolumeSource: *files
core.v1.RBDPersistentVolumeSource: &rbd {pool: rbd, user: admin, keyring: /etc/ceph/keyring}
core.v1.RBDVolumeSource: *rbd
core.v1.ReplicationControllerSpec: {replicas: 1}
core.v1.ScaleIOPersistentVolumeSource: &scaleIO {storageMode: ThinProvisioned, fsType: xfs}
core.v1.ScaleIOVolumeSource: *scaleIO
core.v1.Secret: {type: Opaque}
core.v1.SecretVolumeSource: *files
core.v1.ServiceAccountTokenProjection: {expirationSeconds: 3600}
core.v1.ServicePort: {protocol: TCP}
core.v1.ServiceSpec:
  - set: {type: ClusterIP, sessionAffinity: None}
  - {when: {sessionAffinity: ClientIP}, set: {sessionAffinityConfig: {clientIP: {timeoutSeconds: 10800}}}}
  - {when: {type: ClusterIP}, set: {internalTrafficPolicy: Cluster}}
  - {when: {type: ClusterIP, externalIPs: []}, set: {externalTrafficPolicy: Cluster}}
  - {when: {type: NodePort}, set: {internalTrafficPolicy: Cluster, externalTrafficPolicy: Cluster}}
  - when: {type: LoadBalancer}
    set: {internalTrafficPolicy: Cluster, externalTrafficPolicy: Cluster, allocateLoadBalancerNodePorts: true}

discovery.v1.EndpointPort: {name: "", protocol: TCP}

flowcontrol.v1.ExemptPriorityLevelConfiguration: {nominalConcurrencyShares: 0, lendablePercent: 0}
flowcontrol.v1.FlowSchemaSpec: {matchingPrecedence: 1000}
flowcontrol.v1.LimitedPriorityLevelConfiguration: {nominalConcurrencyShares: 30, lendablePercent: 0}
flowcontrol.v1.QueuingConfiguration: {handSize: 8, queues: 64, queueLengthLimit: 50}

networking.v1.IngressClassParametersReference: {scope: Cluster}
networking.v1.NetworkPolicyPort: {protocol: TCP}
networking.v1.NetworkPolicySpec:
  - {when: {egress: []}, set: {policyTypes: [Ingress, Egress]}}
  - set: {policyTypes: [Ingress]}

rbac.v1.RoleRef: &rbac {apiGroup: rbac.authorization.k8s.io}
rbac.v1.Subject:
  - {when: {kind: User}, set: *rbac}
  - {when: {kind: Group}, set: *rbac}

resource.v1.DeviceSubRequest: &devices
  - set: {allocationMode: ExactCount}
  - {when: {allocationMode: ExactCount}, set: {count: 1}}
resource.v1.DeviceToleration: {operator: Equal}
resource.v1.ExactDeviceRequest: *devices

scheduling.v1.PriorityClass: {preemptionPolicy: PreemptLowerPriority}

storage.v1.CSIDriverSpec:
  attachRequired: true
  podInfoOnMount: false
  storageCapacity: false
  requiresRepublish: false
  seLinuxMount: false
  fsGroupPolicy: ReadWriteOnceWithFSType
  volumeLifecycleModes: [Persistent]
storage.v1.StorageClass: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
