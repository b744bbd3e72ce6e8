# Lists that mutations merge into. See Templates for the format.
traits:
  - container: {env: [{name: NAME, value: own}]}
  - container: {env: [{name: A, value: a}, {name: NAME, value: own}, {name: B}]}
  - every: {env: [{name: A, value: a}]}
  - container: {ports: [{containerPort: 9090}]}
  - container: {ports: [{containerPort: 9090, protocol: UDP}, {containerPort: 80}]}
  - pod: {initContainers: [{name: mesh, image: own, args: [a]}, {name: later, image: own}]}
  - pod: {tolerations: [{key: gpu, operator: Exists}]}
  - pod: {volumes: [{name: first, emptyDir: {}}]}
  - pod: {volumes: [{name: first, emptyDir: {}}, {name: cache, emptyDir: {sizeLimit: 1Gi}}, {name: last}]}
  - pod: {hostPID: true}
  - metadata: {finalizers: [example.com/own]}
