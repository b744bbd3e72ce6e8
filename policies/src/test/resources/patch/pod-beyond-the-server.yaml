# What kube-apiserver 1.34 refuses by accident, cannot be sent, or hides behind its defaults.
type: {apiVersion: v1, kind: Pod}
cases:
  - name: fields of a newer cluster pass through
    spec: {future: [{a: 1}, {a: 1}], containers: [{name: web, later: {b: null}}]}
    apply: {spec: {containers: [{name: web, image: w}]}}
    gives: {future: [{a: 1}, {a: 1}], containers: [{name: web, later: {b: null}, image: w}]}
  - name: empty lists and maps are left out but empty structs are not
    spec: {}
    apply: {spec: {initContainers: [], overhead: {}, volumes: [{name: scratch, emptyDir: {}}]}}
    gives: {volumes: [{name: scratch, emptyDir: {}}]}
  - name: null clears a scalar and anything atomic
    spec: {hostname: a, subdomain: b, tolerations: [{key: k}], nodeSelector: {disk: fast}}
    apply: {spec: {hostname: null, tolerations: null, nodeSelector: null, nodeName: null}}
    gives: {subdomain: b}
  - name: null leaves a mergeable list or map alone
    spec: {containers: [{name: web}], overhead: {cpu: 1}}
    apply: {spec: {containers: null, overhead: null}}
    unchanged: true
  - name: a null item has no key
    spec: {}
    apply: {spec: {containers: [null]}}
    error: 'error applying patch: failed to convert patch object to typed object: .spec.containers: element 0: associative list with keys may not have a null element'
  - name: a whole double is written as an integer
    spec: {}
    apply: {spec: {activeDeadlineSeconds: 60.0}}
    gives: {activeDeadlineSeconds: 60}
