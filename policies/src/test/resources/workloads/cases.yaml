# An exemption names the workloads of `kinds` that are called "web", from a policy that denies every
# write. A case creates `object`, updates or deletes `old`, or audits `audited`, as `user`, which may
# be the short name of a controller. `cache` is what a cache holds, if it lags behind `state`.
# `expect` is exempted, deny or undetermined, and `reads` says whether any owner may be read.
shows:
  - &spec {containers: [{name: main, image: "example.com/web:1"}]}
  - &other {containers: [{name: main, image: "example.com/web:2"}]}
  - &template {metadata: {labels: {app: web}}, spec: *spec}
  - &meta {namespace: shop, resourceVersion: "1", creationTimestamp: "2030-01-01T00:00:00Z"}
  - &ref {apiVersion: apps/v1, name: web, controller: true}
  - &pod {apiVersion: v1, kind: Pod, spec: *spec}

  - &daemonSet {apiVersion: apps/v1, kind: DaemonSet, metadata: {<<: *meta, name: web, uid: ds}, spec: {template: *template}}
  - &ofDaemonSet {name: web-x7k2p, ownerReferences: [&toDaemonSet {<<: *ref, kind: DaemonSet, uid: ds}], labels: {controller-revision-hash: c1}}
  - &daemon {<<: *pod, metadata: *ofDaemonSet}
  - &labelled {<<: *pod, metadata: {<<: *ofDaemonSet, labels: {team: a}}}
  - &held {<<: *pod, metadata: {<<: *ofDaemonSet, finalizers: [example.com/hold]}}
  - &revision {apiVersion: apps/v1, kind: ControllerRevision, metadata: {<<: *meta, name: web-c1, ownerReferences: [*toDaemonSet]}, data: {spec: {template: *template}}}

  - &deploymentMeta {<<: *meta, name: web, uid: d, annotations: {deployment.kubernetes.io/revision: "1"}}
  - &deployment {apiVersion: apps/v1, kind: Deployment, metadata: *deploymentMeta, spec: {replicas: 1, template: *template}}
  - &changed {<<: *deployment, metadata: {<<: *deploymentMeta, annotations: &second {deployment.kubernetes.io/revision: "2"}}, spec: &changedSpec {replicas: 1, template: {<<: *template, spec: *other}}}
  - &firstMeta {<<: *deploymentMeta, name: web-a, uid: a, ownerReferences: [{<<: *ref, kind: Deployment, uid: d}]}
  - &first {apiVersion: apps/v1, kind: ReplicaSet, metadata: *firstMeta, spec: {template: &firstTemplate {metadata: {labels: {app: web, pod-template-hash: a}}, spec: *spec}}}
  - &laterMeta {<<: *firstMeta, name: web-b, uid: b, creationTimestamp: "2030-01-01T00:10:00Z", annotations: *second}
  - &later {<<: *first, metadata: *laterMeta, spec: {template: &laterTemplate {metadata: {labels: {app: web, pod-template-hash: b}}, spec: *other}}}
  - &ofFirst {<<: *pod, metadata: {name: web-a-x7k2p, ownerReferences: [{<<: *ref, kind: ReplicaSet, name: web-a, uid: a}]}}
  - &ofLater {<<: *pod, spec: *other, metadata: {name: web-b-x7k2p, ownerReferences: [{<<: *ref, kind: ReplicaSet, name: web-b, uid: b}]}}
  - &undone {<<: *deployment, metadata: {<<: *deploymentMeta, annotations: {deployment.kubernetes.io/revision: "3"}}}
  - &restored {<<: *first, metadata: {<<: *firstMeta, annotations: {deployment.kubernetes.io/revision: "3", deployment.kubernetes.io/revision-history: "1"}}}
  - &foreign {containers: [{name: main, image: "example.com:5000/web:1"}]}
  - &laterForeign {<<: *later, spec: {template: {<<: *laterTemplate, spec: *foreign}}}
  - &fourth {deployment.kubernetes.io/revision: "4"}
  - &next {<<: *changed, metadata: {<<: *deploymentMeta, annotations: *fourth}}
  - &nextSet {<<: *first, metadata: {<<: *firstMeta, name: web-c, uid: c4, creationTimestamp: "2030-01-01T00:20:00Z", annotations: *fourth}, spec: {template: {metadata: {labels: {app: web, pod-template-hash: c}}, spec: *other}}}

  - &cronJob {apiVersion: batch/v1, kind: CronJob, metadata: {<<: *meta, name: web, uid: c}, spec: {jobTemplate: {spec: {template: *template}}}}
  - &edited {<<: *cronJob, spec: {jobTemplate: {spec: {template: {<<: *template, spec: *other}}}}}
  - &jobMeta {<<: *meta, name: web-31557600, uid: j, ownerReferences: [{<<: *ref, apiVersion: batch/v1, kind: CronJob, uid: c}]}
  - &job {apiVersion: batch/v1, kind: Job, metadata: *jobMeta, spec: {template: {metadata: {labels: {app: web, job-name: x, controller-uid: j}}, spec: *spec}}}
  - &toJob {apiVersion: batch/v1, kind: Job, name: web-31557600, uid: j, controller: true}
  - &ofJob {<<: *pod, metadata: {name: web-31557600-x7k2p, ownerReferences: [*toJob]}}

  - &volume {accessModes: [ReadWriteOnce]}
  - &statefulSet {apiVersion: apps/v1, kind: StatefulSet, metadata: {<<: *meta, name: web, uid: s}, spec: {selector: {matchLabels: {app: web}}, template: *template, volumeClaimTemplates: [{metadata: {name: my-data}, spec: *volume}]}}
  - &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: my-data-web-0, labels: {app: web}}, spec: *volume}
kinds: [DaemonSet, Deployment, CronJob, StatefulSet, ReplicationController]
state: [*daemonSet, *deployment, *first, *cronJob, *job, *statefulSet]
user: developer
reads: true
cases:
  - {name: a DaemonSet's Pod, user: daemon-set-controller, object: *daemon, expect: exempted, reads: false}
  - {name: without service account credentials, user: "system:kube-controller-manager", object: *daemon, expect: exempted, reads: false}
  - {name: a controller manager with another user, more: {controllerUsers: [kcm]}, user: kcm, object: *daemon, expect: exempted}
  - {name: its revision, user: daemon-set-controller, object: *revision, expect: exempted}
  - {name: a user's copy with the true reference, object: *daemon, expect: deny, reads: false}
  - {name: another controller, user: job-controller, object: *daemon, expect: deny}
  - {name: another kind of that name, kinds: [Deployment], user: daemon-set-controller, object: *daemon, expect: deny}
  - {name: another namespace, more: {namespaces: [lab]}, user: daemon-set-controller, object: *daemon, expect: deny}
  - {name: users still mean the sender, more: {users: [deployer]}, user: daemon-set-controller, object: *daemon, expect: deny}
  - {name: any kind of that name, kinds: ["*"], user: daemon-set-controller, object: *daemon, expect: exempted}
  - {name: another DaemonSet, user: daemon-set-controller, object: {<<: *pod, metadata: {name: web-mine-x7k2p, ownerReferences: [{<<: *toDaemonSet, name: web-mine}]}}, expect: deny, reads: false}
  - {name: an owner that is no controller, user: daemon-set-controller, object: {<<: *pod, metadata: {ownerReferences: [{<<: *toDaemonSet, controller: false}]}}, expect: deny}
  - {name: a kind of another group, user: daemon-set-controller, object: {<<: *pod, metadata: {ownerReferences: [{<<: *toDaemonSet, apiVersion: example.com/v1}]}}, expect: deny}
  - {name: a ReplicationController's Pod, user: replication-controller, object: {<<: *pod, metadata: {generateName: web-, ownerReferences: [{<<: *ref, apiVersion: v1, kind: ReplicationController, uid: r}]}}, expect: exempted}

  - {name: a new label, old: *daemon, object: *labelled, expect: exempted}
  - {name: a new finalizer, old: *daemon, object: *held, expect: exempted}
  - {name: a finalizer after the owner has gone, state: [], old: *held, object: *daemon, expect: exempted, reads: false}
  - {name: an orphan's finalizer, state: [], user: job-controller, old: {<<: *pod, metadata: {labels: {job-name: web-1}, finalizers: [f]}}, object: {<<: *pod, metadata: {labels: {job-name: web-1}}}, expect: exempted}
  - {name: a lifted scheduling gate, old: {<<: *daemon, spec: {<<: *spec, schedulingGates: [{name: g}]}}, object: *daemon, expect: exempted}
  - {name: a deletion, old: *daemon, expect: exempted}
  - {name: the last deletion, state: [], user: "system:node:a", old: {<<: *pod, metadata: {<<: *ofDaemonSet, deletionTimestamp: "2030-01-01T00:00:00Z"}}, expect: exempted}
  - {name: a changed image, old: *daemon, object: {<<: *daemon, spec: *other}, expect: deny, reads: false}
  - {name: a changed image beside a removed finalizer, old: *held, object: {<<: *daemon, spec: *other}, expect: deny}
  - {name: a debug container, old: *daemon, object: &debugged {<<: *daemon, spec: {<<: *spec, ephemeralContainers: [{name: sh, image: sh}]}}, expect: deny}
  - {name: an adoption, user: daemon-set-controller, old: {<<: *pod, metadata: {name: web-x7k2p}}, object: *daemon, expect: deny}
  - {name: a label on a claimant, old: {<<: *daemon, spec: *other}, object: {<<: *labelled, spec: *other}, expect: deny}

  - {name: audit, audited: *daemon, expect: exempted}
  - {name: audit after mutation, audited: {<<: *daemon, spec: {nodeName: a, containers: [{name: main, image: "mirror.example.com/web:1@sha256:00"}, {name: proxy, image: proxy}]}}, expect: exempted}
  - {name: audit of an earlier revision, state: [{<<: *daemonSet, spec: *changedSpec}, *revision], audited: *daemon, expect: exempted}
  - {name: audit of an adopted Pod, audited: {<<: *pod, metadata: {<<: *ofDaemonSet, name: web-mine}}, expect: deny}
  - {name: audit of another image, audited: {<<: *daemon, spec: *other}, expect: deny}
  - {name: audit of more access, audited: {<<: *daemon, spec: {<<: *spec, hostPID: true}}, expect: deny}
  - {name: audit of a privileged extra container, audited: {<<: *daemon, spec: {<<: *spec, initContainers: [{name: x, image: x, securityContext: {privileged: true}}]}}, expect: deny}
  - {name: audit of a debug container, audited: *debugged, expect: deny}
  - {name: audit with a wrong UID, audited: {<<: *pod, metadata: {<<: *ofDaemonSet, ownerReferences: [{<<: *toDaemonSet, uid: x}]}}, expect: deny}
  - {name: audit without the owner, state: [], audited: *daemon, expect: deny}
  - {name: audit with the owner unavailable, unavailable: [DaemonSet], audited: *daemon, expect: undetermined}

  - {name: a Deployment's ReplicaSet, user: deployment-controller, object: *first, expect: exempted, reads: false}
  - {name: its scaling, user: deployment-controller, old: *first, object: {<<: *first, spec: {replicas: 3, template: *firstTemplate}}, expect: exempted}
  - {name: a user's ReplicaSet, object: *first, expect: deny}
  - {name: a user's edit of it, old: *first, object: {<<: *first, spec: {template: *laterTemplate}}, expect: deny}
  - {name: a Deployment's Pod, user: replicaset-controller, object: *ofFirst, expect: exempted}
  - {name: a Pod that a glob names too, kinds: ["*"], more: {names: [web*]}, user: replicaset-controller, object: *ofFirst, expect: exempted, reads: false}
  - {name: a Pod whose kind is named too, kinds: [Deployment, Pod], more: {names: ["*"]}, user: replicaset-controller, object: *ofFirst, expect: exempted, reads: false}
  - {name: a glob for Deployments only, kinds: [Deployment], more: {names: [web*]}, user: replicaset-controller, object: *ofFirst, expect: exempted}
  - {name: audit of a Deployment's Pod, audited: *ofFirst, expect: exempted}
  - {name: audit of its ReplicaSet, audited: *first, expect: exempted}
  - {name: a user's Pod of its ReplicaSet, object: *ofFirst, expect: deny}
  - {name: a claimant with its own template, state: &claimed [*deployment, *first, *later], user: replicaset-controller, object: *ofLater, expect: deny}
  - {name: audit of that claimant's Pod, state: *claimed, audited: *ofLater, expect: deny}
  - {name: a claimant with a copied template, state: [*deployment, *first, {<<: *later, spec: {template: {<<: *laterTemplate, spec: *spec}}}], user: replicaset-controller, object: *ofLater, expect: deny}
  - {name: a claimant that poses as an earlier revision, state: [{<<: *changed, spec: {template: *template}}, {<<: *first, metadata: {<<: *firstMeta, annotations: *second}}, {<<: *later, metadata: {<<: *laterMeta, annotations: {deployment.kubernetes.io/revision: "1"}}}], user: replicaset-controller, object: *ofLater, expect: deny}
  - {name: a ReplicaSet that was adopted, state: [*changed, {<<: *first, metadata: {<<: *firstMeta, creationTimestamp: "2029-01-01T00:00:00Z"}}, *later], user: replicaset-controller, object: *ofFirst, expect: deny}
  - {name: a ReplicaSet without an owner, state: [*deployment, {<<: *first, metadata: {<<: *firstMeta, ownerReferences: []}}], user: replicaset-controller, object: *ofFirst, expect: deny}
  - {name: the new revision in a rollout, state: &rollout [*changed, *first, *later], user: replicaset-controller, object: *ofLater, expect: exempted}
  - {name: the old revision in a rollout, state: *rollout, user: replicaset-controller, object: *ofFirst, expect: exempted}
  - {name: the old revision after it, state: [*changed, *first, {<<: *later, status: {availableReplicas: 1}}], user: replicaset-controller, object: *ofFirst, expect: deny}
  - {name: a revision from the same second, state: [*changed, *first, {<<: *later, metadata: {<<: *laterMeta, creationTimestamp: "2030-01-01T00:00:00Z"}}], user: replicaset-controller, object: *ofFirst, expect: exempted}
  - {name: the restored revision in a rollback, state: &rollback [*undone, *restored, *later], user: replicaset-controller, object: *ofFirst, expect: exempted}
  - {name: the revision that is rolled back, state: *rollback, user: replicaset-controller, object: *ofLater, expect: exempted}
  - {name: that revision after the rollback, state: [*undone, {<<: *restored, status: {availableReplicas: 1}}, *later], user: replicaset-controller, object: *ofLater, expect: deny}
  - {name: audit of a Pod that is rolled back, state: [*undone, *restored, *laterForeign], audited: {<<: *ofLater, spec: *foreign}, expect: exempted}
  - {name: audit of its ReplicaSet after a rollback, state: *rollback, audited: *later, expect: exempted}
  - {name: a claimant that fakes a rollback, state: [*undone, *restored, *laterForeign], user: replicaset-controller, object: *ofLater, expect: deny}
  - {name: that claimant in a later rollout, state: [*next, *restored, *laterForeign, *nextSet], user: replicaset-controller, object: *ofLater, expect: deny}
  - {name: the true old revision in that rollout, state: [*next, *restored, *laterForeign, *nextSet], user: replicaset-controller, object: *ofFirst, expect: exempted}
  - {name: audit of a claimant with a copied revision, state: [*undone, *restored, {<<: *later, metadata: {<<: *laterMeta, annotations: {deployment.kubernetes.io/revision: "1"}}}], audited: *ofLater, expect: deny}
  - {name: a paused Deployment that was edited, state: [{<<: *deployment, spec: *changedSpec}, *first], user: replicaset-controller, object: *ofFirst, expect: exempted}
  - {name: a cache that has the earlier template, state: *rollout, cache: [*deployment, *first], user: replicaset-controller, object: *ofLater, expect: exempted}
  - {name: a cache that has an earlier UID, cache: [*deployment, {<<: *first, metadata: {<<: *firstMeta, uid: x}}], user: replicaset-controller, object: *ofFirst, expect: exempted}
  - {name: the ReplicaSet is unavailable, unavailable: [ReplicaSet], user: replicaset-controller, object: *ofFirst, expect: undetermined}

  - {name: a CronJob's Job, user: cronjob-controller, object: *job, expect: exempted, reads: false}
  - {name: a user's Job, object: *job, expect: deny}
  - {name: a CronJob's Pod, user: job-controller, object: *ofJob, expect: exempted}
  - {name: a Job with its own template, state: [*edited, *job], user: job-controller, object: *ofJob, expect: deny}
  - {name: a running Job after an edit, state: [{<<: *edited, status: {active: [{uid: j}]}}, *job], user: job-controller, object: *ofJob, expect: exempted}
  - {name: audit of a finished Job after an edit, state: [{<<: *edited, status: {lastScheduleTime: "2030-01-02T00:00:00Z"}}, {<<: *job, status: {conditions: [{type: Complete, status: "True"}]}}], audited: *ofJob, expect: exempted}
  - {name: a Job that was started by hand, state: [*cronJob, {<<: *job, metadata: {<<: *jobMeta, name: web-manual}}], user: job-controller, object: {<<: *pod, metadata: {ownerReferences: [{<<: *toJob, name: web-manual}]}}, expect: deny}
  - {name: a Job that was never due, state: [*cronJob, {<<: *job, metadata: {<<: *jobMeta, name: web-1}}], user: job-controller, object: {<<: *pod, metadata: {ownerReferences: [{<<: *toJob, name: web-1}]}}, expect: deny}

  - {name: a StatefulSet's Pod, user: statefulset-controller, object: &member {<<: *pod, metadata: {name: web-0, ownerReferences: [{<<: *ref, kind: StatefulSet, uid: s}]}}, expect: exempted, reads: false}
  - {name: audit of a StatefulSet's Pod, audited: *member, expect: exempted}
  - {name: its volume, user: statefulset-controller, object: *claim, expect: exempted}
  - {name: the binding of its volume, user: persistent-volume-binder, old: *claim, object: {<<: *claim, spec: {<<: *volume, volumeName: v}}, expect: exempted}
  - {name: audit of its volume, audited: *claim, expect: exempted}
  - {name: a user's volume of that name, object: *claim, expect: deny}
  - {name: the volume of a StatefulSet named data-web, user: statefulset-controller, object: {<<: *claim, metadata: {name: my-data-web-0, labels: {app: other}}}, expect: deny}
  - {name: the volume of another StatefulSet, user: statefulset-controller, object: {<<: *claim, metadata: {name: my-data-db-0}}, expect: deny, reads: false}
