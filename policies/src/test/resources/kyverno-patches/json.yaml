# A patch that is text is a JSON Patch.
apiVersion: v1
kind: Pod
spec: &start {list: [a, b], map: {k: v}}
cases:
  - name: parents are created
    patch: "- {op: add, path: /spec/a/b/-, value: 1}"
    expect: {list: [a, b], map: {k: v}, a: {b: [1]}}
  - name: and padded
    patch: "- {op: add, path: /spec/list/3/a/1, value: x}"
    expect: {list: [a, b, null, {a: [null, x]}], map: {k: v}}
  - name: but not without limit
    patch: "- {op: add, path: /spec/a/9000000000, value: x}"
    error: the patch would add more than 3145728 bytes
  - name: nor under an escaped name
    patch: "- {op: add, path: /spec/a~1b/c, value: x}"
    error: "add operation does not apply: doc is missing path: /spec/a~1b/c"
  - name: an index may be negative
    patch: '[{"op": "add", "path": "/spec/list/-1", "value": "c"}, {"op": "remove", "path": "/spec/list/-3"}]'
    expect: {list: [b, c], map: {k: v}}
  - name: what is missing need not be removed
    patch: '[{"op": "remove", "path": "/spec/a/b"}, {"op": "remove", "path": "/spec/list/2"}]'
    expect: *start
  - {name: but an index must be one, patch: "- {op: remove, path: /spec/list/x}", error: invalid syntax}
  - {name: replace needs its target, patch: "- {op: replace, path: /spec/map/x, value: 1}", error: doc is missing key}
  - {name: move creates no parents, patch: "- {op: move, from: /spec/map, path: /spec/a/b}", error: doc is missing path}
  - name: a copy is independent
    patch: "- {op: copy, from: /spec/map, path: /spec/c}\n- {op: move, from: /spec/c/k, path: /spec/list/0}"
    expect: {list: [v, a, b], map: {k: v}, c: {}}
  - {name: a failed test is an error, patch: "- {op: test, path: /spec/map/k, value: w}", error: test failed}
  - {name: a missing member equals null, patch: "- {op: test, path: /spec/map/x, value: null}", expect: *start}
  - name: scalars are typed as YAML
    patch: "- {op: add, path: /spec/map, value: {a: yes, b: '1', c: 010}}"
    expect: {list: [a, b], map: {a: true, b: "1", c: 8}}
  - {name: a bracket in front means JSON, patch: "[{op: remove, path: /spec}]", error: invalid JSON}
  - {name: a comment is no operation, patch: "# none", expect: *start}
  - {name: add needs a value, patch: "- {op: add, path: /spec/a}", error: missing value field}
  - {name: an unknown operation, patch: "- {op: merge, path: /spec}", error: unsupported operation}
  - {name: the kind must stay, patch: "- {op: remove, path: /kind}", error: "Object 'Kind' is missing"}
