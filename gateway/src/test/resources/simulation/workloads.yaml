# The parts of generated workloads. In each list, the first part is always taken, and any choice of the others is valid.
object:
  - metadata: {namespace: plain}
  - metadata: {namespace: limited}
  - metadata: {labels: {team: shop}}
  - metadata: {labels: {mutate: "yes"}}
  - metadata: {annotations: {note: kept}, finalizers: []}
kinds:
  Pod:
    - apiVersion: v1
  ReplicationController:
    - apiVersion: v1
    - spec: {replicas: 1, minReadySeconds: 0}
  ReplicaSet:
    - apiVersion: apps/v1
    - spec: {minReadySeconds: 5}
  Deployment:
    - apiVersion: apps/v1
    - spec: {replicas: 2, minReadySeconds: 3, paused: false}
    - spec: {strategy: {rollingUpdate: {maxSurge: 3}}}
    - spec: {strategy: {type: Recreate, rollingUpdate: null}}
  DaemonSet:
    - apiVersion: apps/v1
    - spec: {updateStrategy: {type: OnDelete}}
  StatefulSet:
    - apiVersion: apps/v1
    - spec: {serviceName: peers, ordinals: {start: 3}}
    - spec: {updateStrategy: {type: RollingUpdate}, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}
    # With two claims, the controller orders the volumes at random.
    - spec:
        volumeClaimTemplates:
          - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}
    - spec:
        volumeClaimTemplates:
          - metadata: {name: scratch, labels: {use: scratch}, annotations: {note: kept}}
            spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1G}}}
  Job:
    - {apiVersion: batch/v1, spec: &job {template: {spec: {restartPolicy: Never}}}}
    - spec: {parallelism: 1}
    - spec: &indexed {completionMode: Indexed, completions: 2}
    - spec: {completionMode: Indexed, completions: 1, backoffLimitPerIndex: 2}
    - spec: &failures {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}
  CronJob:
    - {apiVersion: batch/v1, spec: {schedule: 0 0 1 1 *, jobTemplate: {spec: *job}}}
    - spec: {jobTemplate: {spec: *indexed}}
    - spec: {jobTemplate: {spec: *failures}, timeZone: Etc/UTC}
    - spec: {jobTemplate: {metadata: {labels: {run: nightly}, annotations: {note: kept}}}}
template:
  - spec: {}
  - metadata: {labels: {mutate: "yes"}}
  - metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/main0: runtime/default}, finalizers: [example.com/kept]}
  - spec: {hostNetwork: true}
  - spec: {hostNetwork: false, hostIPC: false, nodeSelector: {}, imagePullSecrets: [], unknownField: 1}
  - spec: {serviceAccount: puller}
  - spec: {serviceAccountName: puller, automountServiceAccountToken: true}
  - spec: {automountServiceAccountToken: false, enableServiceLinks: false}
  - spec: {imagePullSecrets: [{name: own}], terminationGracePeriodSeconds: 0}
  - spec: {priorityClassName: patient}
  - spec: {priorityClassName: system-node-critical}
  - spec: {runtimeClassName: sandbox, nodeSelector: {disk: ssd}}
  - spec: {securityContext: {runAsUser: 0, runAsNonRoot: false}}
  - spec: {schedulingGates: [{name: quota}]}
  - spec: {tolerations: [{operator: Exists}]}
  - spec:
      tolerations:
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 5}
        - {key: sandbox, operator: Equal, value: "true"}
  - spec:
      volumes:
        - {name: scratch}
        - name: cache
          ephemeral:
            volumeClaimTemplate:
              metadata: {labels: {use: cache}}
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
        - {name: logs, hostPath: {path: /var/log}}
        - {name: settings, configMap: {name: settings, optional: false}}
        - {name: identity, projected: {sources: [{serviceAccountToken: {path: token}}]}}
  - spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]
  - spec:
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [app, other]}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {}, mismatchLabelKeys: [app]}}
container:
  - image: registry.example.com/app:1.0
  - image: app
  - image: localhost:5000/app@sha256:0000000000000000000000000000000000000000000000000000000000000000
  - resources: {limits: {cpu: 1, memory: 1024Mi}}
  - resources: {requests: {cpu: "0.0005"}}
  - resources: {limits: {memory: 1.5Gi}}
  - {securityContext: {privileged: false, capabilities: {add: []}}, tty: false, args: null}
  - env: [{name: EMPTY, value: ""}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
  - env: [{name: JOB_COMPLETION_INDEX, value: own}, {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
main:
  - {}
  - {livenessProbe: {httpGet: {port: 80}}, readinessProbe: {grpc: {port: 81}, initialDelaySeconds: 0}}
init:
  - {}
  - restartPolicy: Always
  - ports: [{containerPort: 9000}]
