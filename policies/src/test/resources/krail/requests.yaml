policy: pod_no_host_network
pod: {hostNetwork: true}
cases:
  - name: reads the template of a v1 ReplicationController
    object: {apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {template: {spec: {hostNetwork: true}}}}
    expect:
      denied:
        - 'ReplicationController web had violation: No Host Network: Using the host network is forbidden'
  - name: reads the template of a apps/v1 Deployment
    object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {hostNetwork: true}}}}
    expect:
      denied:
        - 'Deployment web had violation: No Host Network: Using the host network is forbidden'
  - name: reads the template of a extensions/v1beta1 DaemonSet
    object: {apiVersion: extensions/v1beta1, kind: DaemonSet, metadata: {name: web}, spec: {template: {spec: {hostNetwork: true}}}}
    expect:
      denied:
        - 'DaemonSet web had violation: No Host Network: Using the host network is forbidden'
  - name: reads the template of a apps/v1 ReplicaSet
    object: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: {template: {spec: {hostNetwork: true}}}}
    expect:
      denied:
        - 'ReplicaSet web had violation: No Host Network: Using the host network is forbidden'
  - name: reads the template of a apps/v1 StatefulSet
    object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {template: {spec: {hostNetwork: true}}}}
    expect:
      denied:
        - 'StatefulSet web had violation: No Host Network: Using the host network is forbidden'
  - name: reads the template of a batch/v1 Job
    object: {apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {template: {spec: {hostNetwork: true}}}}
    expect:
      denied:
        - 'Job web had violation: No Host Network: Using the host network is forbidden'
  - name: reads the template of a CronJob
    object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {jobTemplate: {spec: {template: {spec: {hostNetwork: true}}}}}}
    expect:
      denied:
        - 'CronJob web had violation: No Host Network: Using the host network is forbidden'
  - name: names the controller
    object: {metadata: {generateName: web-5d-, ownerReferences: [{name: web-5d, controller: true}]}}
    expect:
      denied:
        - 'Pod web-5d had violation: No Host Network: Using the host network is forbidden'
  - name: judges an update
    request: {operation: UPDATE}
    expect:
      denied:
        - 'Pod web had violation: No Host Network: Using the host network is forbidden'
  - name: does not judge a deletion
    request: {operation: DELETE}
    expect: {}
  - name: does not judge a status
    request: {operation: UPDATE, subResource: status}
    expect: {}
  - name: does not judge the Pod that is debugged
    request: {operation: UPDATE, subResource: ephemeralcontainers, oldObject: {spec: {ephemeralContainers: [{name: old}]}}}
    expect: {}
  - name: does not judge a namesake
    object: {apiVersion: example.com/v1}
    expect: {}
  - name: does not pass what it cannot read
    pod: {hostNetwork: [1]}
    expect:
      denied:
        - 'Pod web had violation: pod_no_host_network cannot be applied to this object: no such overload'
