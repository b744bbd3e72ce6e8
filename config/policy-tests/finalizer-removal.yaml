apiVersion: admission.k8s.io/v1
kind: AdmissionReview
request:
  operation: UPDATE
  oldObject:
    apiVersion: v1
    kind: Pod
    metadata: {name: old, finalizers: [example.com/keep]}
    spec: &spec
      hostPID: true
      containers: [{name: old, image: busybox}]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: old}
    spec: *spec
