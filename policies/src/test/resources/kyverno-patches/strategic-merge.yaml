# Each case has the spec of an object, the spec of a patch, and the spec or the error that results.
apiVersion: v1
kind: Pod
spec: &two {containers: [{name: a, image: "web:1"}, {name: b, image: "db:latest"}]}
cases:
  - name: the patch's items come first
    patch: {containers: [{name: c}, {name: b, image: db}]}
    expect: {containers: [{name: c}, {name: b, image: db}, {name: a, image: "web:1"}]}
  - name: a list without a merge key is replaced
    spec: {tolerations: [{key: a}], schedulingGates: [{name: a}]}
    patch: {tolerations: [{key: b}], schedulingGates: [{name: b}]}
    expect: {tolerations: [{key: b}], schedulingGates: [{name: b}]}
  - name: so is each list of a custom kind
    apiVersion: example.com/v1
    patch: {containers: [{name: c}]}
    expect: {containers: [{name: c}]}
  - name: an embedded object is merged as its own kind
    apiVersion: example.com/v1
    spec: {apiVersion: v1, kind: ServiceAccount, secrets: [{name: a}]}
    patch: {secrets: [{name: b}]}
    expect: {apiVersion: v1, kind: ServiceAccount, secrets: [{name: b}, {name: a}]}
  - name: with two keys a known item keeps its place
    kind: Service
    spec: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}
    patch: {ports: [{port: 53, protocol: UDP, name: dns}, {port: 80, protocol: TCP}]}
    expect: {ports: [{port: 80, protocol: TCP}, {port: 53, protocol: TCP}, {port: 53, protocol: UDP, name: dns}]}
  - name: an item that lacks the second key does not reach one that has it
    kind: Service
    spec: {ports: [{port: 53, protocol: TCP}]}
    patch: {ports: [{port: 53, name: dns}]}
    expect: {ports: [{port: 53, protocol: TCP}]}
  - name: a merged list of scalars is a set
    kind: Node
    spec: {podCIDRs: [a, b]}
    patch: {podCIDRs: [c, b]}
    expect: {podCIDRs: [c, b, a]}
  - name: of repeated keys the last item is kept, in the place of the first
    spec: {containers: [{name: a, env: [{name: X, value: "1"}, {name: Z}, {name: X, value: "2"}]}]}
    patch: {hostname: h}
    expect: {hostname: h, containers: [{name: a, env: [{name: X, value: "2"}, {name: Z}]}]}
  - name: null removes a field, and is not added
    spec: {hostname: h, subdomain: null}
    patch: {hostname: null, os: {name: linux, version: null}}
    expect: {subdomain: null, os: {name: linux}}
  - name: an empty map is not added
    patch: {securityContext: {}}
    expect: *two
  - name: a number that replaces a string becomes one
    spec: {hostname: h, priority: 1}
    patch: {hostname: 7, priority: 2}
    expect: {hostname: "7", priority: 2}
  - name: an item is deleted
    patch: {containers: [{name: a, $patch: delete}]}
    expect: {containers: [{name: b, image: "db:latest"}]}
  - name: a list is replaced
    patch: {containers: [{$patch: replace}, {name: c}]}
    expect: {containers: [{name: c}]}
  - name: a map is replaced
    spec: {nodeSelector: {a: b}}
    patch: {nodeSelector: {$patch: replace, c: d}}
    expect: {nodeSelector: {c: d}}
  - {name: an unknown directive, patch: {$patch: keep}, error: "unknown patch strategy 'keep'"}
  - {name: a scalar for a list, patch: {containers: none}, error: expected SequenceNode but got ScalarNode}
  - name: a condition picks items
    patch: {containers: [{(image): "*:latest", imagePullPolicy: Always}]}
    expect: {containers: [{name: b, image: "db:latest", imagePullPolicy: Always}, {name: a, image: "web:1"}]}
  - name: each of two anchored items applies
    patch: {containers: [{(name): a, tty: true}, {(name): b, stdin: true}, {(name): c, tty: false}]}
    expect: {containers: [{name: a, image: "web:1", tty: true}, {name: b, image: "db:latest", stdin: true}]}
  - name: an unmet condition outside a list skips the patch
    patch: {(hostNetwork): true, hostname: h}
    expect: *two
  - name: one item is enough for a global anchor
    patch: {containers: [{<(image): "db:*"}], hostname: h}
    expect: {containers: [{name: a, image: "web:1"}, {name: b, image: "db:latest"}], hostname: h}
  - name: none is not
    patch: {containers: [{<(image): "cache:*"}], hostname: h}
    expect: *two
  - name: a field is added only if it is absent
    spec: {hostname: h}
    patch: {+(hostname): other, +(subdomain): s}
    expect: {hostname: h, subdomain: s}
  - name: the first item decides that for all items
    spec: {containers: [{name: a, tty: false}, {name: b}]}
    patch: {containers: [{(name): "*", +(tty): true}]}
    expect: {containers: [{name: a, tty: false}, {name: b}]}
  - name: a condition that adds a field asks only that its own exists
    spec: {volumes: [{name: a, secret: {}}, {name: b, emptyDir: {}}]}
    patch: {volumes: [{(emptyDir): {+(sizeLimit): 1Gi}}]}
    expect: {volumes: [{name: b, emptyDir: {sizeLimit: 1Gi}}, {name: a, secret: {}}]}
