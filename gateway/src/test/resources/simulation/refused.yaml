# Objects that the API server refuses because of what the cluster holds.
apiVersion: v1
kind: Pod
metadata: {name: no-account, namespace: plain}
spec: {serviceAccountName: missing, containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: no-priority-class, namespace: plain}
spec: {priorityClassName: missing, containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: own-priority, namespace: plain}
spec: {priority: 3, containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: own-preemption, namespace: plain}
spec: {preemptionPolicy: Never, containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: no-runtime-class, namespace: plain}
spec: {runtimeClassName: missing, containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: other-nodes, namespace: plain}
spec: {runtimeClassName: sandbox, nodeSelector: {sandbox: "false"}, containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: other-overhead, namespace: plain}
spec: {runtimeClassName: sandbox, overhead: {cpu: 1}, containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: above-the-default-limit, namespace: bounded}
spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 1.5}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: too-small, namespace: bounded}
spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 50m}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: too-large, namespace: bounded}
spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 4}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: too-far-apart, namespace: bounded}
spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 150m}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: too-large-together, namespace: bounded}
spec: {initContainers: [{name: b, image: b, restartPolicy: Always, resources: {limits: {cpu: 2}}}], containers: [{name: a, image: a, resources: {limits: {cpu: 2}}}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: too-small, namespace: bounded}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: too-large, namespace: bounded}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Ti}}}
