# The answers are those of kube-apiserver 1.34.3.
spec: {count: 3, text: a<b, nothing: null, steps: [mix, bake, cool], nested: {a/b: 1, m~n: 2, inner: {deep: [{x: 1}]}}}
cases:
  - name: add a member
    patch: [{op: add, path: /spec/fresh, value: {a: [1]}}]
    gives: {count: 3, fresh: {a: [1]}, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: add without a value
    patch: [{op: add, path: /spec/fresh}]
    gives: {count: 3, fresh: null, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: add under an empty name
    patch: [{op: add, path: /spec/, value: 1}]
    gives: {? '' : 1, count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: add at each place of a list
    patch: [{op: add, path: /spec/steps/0, value: buy}, {op: add, path: /spec/steps/4, value: cut}, {op: add, path: /spec/steps/-, value: eat}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [buy, mix, bake, cool, cut, eat], text: a<b}
  - name: add at the lowest negative index
    patch: [{op: add, path: /spec/steps/-4, value: buy}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [buy, mix, bake, cool], text: a<b}
  - name: add below the lowest negative index
    patch: [{op: add, path: /spec/steps/-5, value: buy}]
    error: 'JSON Patch: error in add for path: ''/spec/steps/-5'': Unable to access invalid index: -5: invalid index referenced'
  - name: add past the end
    patch: [{op: add, path: /spec/steps/4, value: buy}]
    error: 'JSON Patch: error in add for path: ''/spec/steps/4'': Unable to access invalid index: 4: invalid index referenced'
  - name: an index with a sign and a leading zero
    patch: [{op: add, path: /spec/steps/+01, value: rest}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, rest, bake, cool], text: a<b}
  - name: add at a word
    patch: [{op: add, path: /spec/steps/first, value: buy}]
    error: 'JSON Patch: error in add for path: ''/spec/steps/first'': value was not a proper array index: ''first'': strconv.Atoi: parsing "first": invalid syntax'
  - name: add at an index beyond 64 bits
    patch: [{op: add, path: /spec/steps/99999999999999999999, value: buy}]
    error: 'JSON Patch: error in add for path: ''/spec/steps/99999999999999999999'': value was not a proper array index: ''99999999999999999999'': strconv.Atoi: parsing "99999999999999999999": value out of range'
  - name: add under a scalar
    patch: [{op: add, path: /spec/count/x, value: 1}]
    error: 'JSON Patch: add operation does not apply: doc is missing path: "/spec/count/x": missing value'
  - name: add under null
    patch: [{op: add, path: /spec/nothing/x, value: 1}]
    error: 'JSON Patch: add operation does not apply: doc is missing path: "/spec/nothing/x": missing value'
  - name: add at the root
    patch: [{op: add, path: '', value: {}}]
    error: 'JSON Patch: add operation does not apply: doc is missing path: "": missing value'
  - name: add into what was just added
    patch: [{op: add, path: /spec/fresh, value: []}, {op: add, path: /spec/fresh/-, value: 1}]
    gives: {count: 3, fresh: [1], nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: text before the first slash is overlooked
    patch: [{op: add, path: ignored/spec/fresh, value: 1}]
    gives: {count: 3, fresh: 1, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: a path without a slash
    patch: [{op: remove, path: spec}]
    error: 'JSON Patch: remove operation does not apply: doc is missing path: "spec": missing value'
  - name: escapes
    patch: [{op: remove, path: /spec/nested/a~1b}, {op: remove, path: /spec/nested/m~0n}, {op: add, path: /spec/nested/~01~2, value: 3}]
    gives: {count: 3, nested: {inner: {deep: [{x: 1}]}, ~1~2: 3}, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: a negative index on the way
    patch: [{op: replace, path: /spec/nested/inner/deep/-1/x, value: 2}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 2}]}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: remove a null member
    patch: [{op: remove, path: /spec/nothing}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, steps: [mix, bake, cool], text: a<b}
  - name: remove at the dash
    patch: [{op: remove, path: /spec/steps/-}]
    error: 'JSON Patch: error in remove for path: ''/spec/steps/-'': strconv.Atoi: parsing "-": invalid syntax'
  - name: remove past the end
    patch: [{op: remove, path: /spec/steps/3}]
    error: 'JSON Patch: error in remove for path: ''/spec/steps/3'': Unable to access invalid index: 3: invalid index referenced'
  - name: remove a missing member
    patch: [{op: remove, path: /spec/no~1such}]
    error: 'JSON Patch: error in remove for path: ''/spec/no~1such'': Unable to remove nonexistent key: no/such: missing value'
  - name: replace adds a missing member
    patch: [{op: replace, path: /spec/fresh, value: 1}]
    gives: {count: 3, fresh: 1, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: replace the last item
    patch: [{op: replace, path: /spec/steps/-1, value: eat}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, bake, eat], text: a<b}
  - name: replace past the end
    patch: [{op: replace, path: /spec/steps/3, value: eat}]
    error: 'JSON Patch: replace operation does not apply: doc is missing key: /spec/steps/3: missing value'
  - name: replace under a missing parent
    patch: [{op: replace, path: /spec/no/such, value: 1}]
    error: 'JSON Patch: replace operation does not apply: doc is missing path: /spec/no/such: missing value'
  - name: replace the root with a scalar
    patch: [{op: replace, path: '', value: 1}, {op: remove, path: /spec/nested}]
    gives: {count: 3, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: move within a list
    patch: [{op: move, from: /spec/steps/0, path: /spec/steps/2}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [bake, cool, mix], text: a<b}
  - name: move into itself
    patch: [{op: move, from: /spec/nested, path: /spec/nested/inner/x}]
    error: 'JSON Patch: move operation does not apply: doc is missing destination path: /spec/nested/inner/x: missing value'
  - name: move a missing member
    patch: [{op: move, from: /spec/absent, path: /spec/x}]
    error: 'JSON Patch: error in move for path: ''absent'': Unable to remove nonexistent key: absent: missing value'
  - name: move a missing item
    patch: [{op: move, from: /spec/steps/7, path: /spec/x}]
    error: 'JSON Patch: error in move for path: ''7'': Unable to access invalid index: 7: invalid index referenced'
  - name: move from a missing parent
    patch: [{op: move, from: /spec/no/such, path: /spec/x}]
    error: 'JSON Patch: move operation does not apply: doc is missing from path: /spec/no/such: missing value'
  - name: move to a bad index
    patch: [{op: move, from: /spec/count, path: /spec/steps/7}]
    error: 'JSON Patch: error in move for path: ''/spec/steps/7'': Unable to access invalid index: 7: invalid index referenced'
  - name: move without from
    patch: [{op: move, path: /spec/x}]
    error: 'JSON Patch: move operation failed to decode from: operation, missing from field: missing value'
  - name: a copy is its own value
    patch: [{op: copy, from: /spec/steps, path: /spec/x}, {op: remove, path: /spec/x/0}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b, x: [bake, cool]}
  - name: copy into itself
    patch: [{op: add, path: /spec/nested/inner/y, value: 1}, {op: copy, from: /spec/nested, path: /spec/nested/inner/x}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}], x: {a/b: 1, inner: {deep: [{x: 1}], y: 1}, m~n: 2}, y: 1}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: copy reads a missing member as null
    patch: [{op: copy, from: /spec/absent, path: /spec/x}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [mix, bake, cool], text: a<b, x: null}
  - name: copy a missing item
    patch: [{op: copy, from: /spec/steps/7, path: /spec/x}]
    error: 'JSON Patch: error in copy for from: ''/spec/steps/7'': Unable to access invalid index: 7: invalid index referenced'
  - name: copy to a bad index
    patch: [{op: copy, from: /spec/count, path: /spec/steps/7}]
    error: 'JSON Patch: error while adding value during copy: Unable to access invalid index: 7: invalid index referenced'
  - name: copy to a missing parent
    patch: [{op: copy, from: /spec/count, path: /spec/no/such}]
    error: 'JSON Patch: copy operation does not apply: doc is missing destination path: /spec/no/such: missing value'
  - name: copy without from
    patch: [{op: copy, path: /spec/x}]
    error: 'JSON Patch: copy operation failed to decode from: operation, missing from field: missing value'
  - name: tests that hold
    patch: [{op: test, path: /spec/count, value: 3.0}, {op: test, path: /spec/text, value: a<b}, {op: test, path: /spec/nested/inner, value: {deep: [{x: 1}]}}, {op: remove, path: /spec/nested}]
    gives: {count: 3, nothing: null, steps: [mix, bake, cool], text: a<b}
  - name: a failed test undoes what came before and hides later errors
    patch: [{op: remove, path: /spec/nested}, {op: test, path: /spec/count, value: '3'}, {op: remove, path: /spec/absent}]
    unchanged: true
  - name: a test sees earlier operations
    patch: [{op: remove, path: /spec/steps/0}, {op: test, path: /spec/steps, value: [bake, cool]}]
    gives: {count: 3, nested: {a/b: 1, inner: {deep: [{x: 1}]}, m~n: 2}, nothing: null, steps: [bake, cool], text: a<b}
  - name: a missing member is not null
    patch: [{op: test, path: /spec/absent, value: null}, {op: remove, path: /spec/nested}]
    unchanged: true
  - name: nor is a null member
    patch: [{op: test, path: /spec/nothing, value: null}, {op: remove, path: /spec/nested}]
    unchanged: true
  - name: test without a value
    patch: [{op: test, path: /spec/count}, {op: remove, path: /spec/nested}]
    unchanged: true
  - name: test under a missing parent
    patch: [{op: test, path: /spec/no/such, value: 1}]
    error: 'JSON Patch: test operation does not apply: is missing path: /spec/no/such: missing value'
  - name: test a missing item
    patch: [{op: test, path: /spec/steps/3, value: 1}]
    error: 'JSON Patch: error in test for path: ''/spec/steps/3'': Unable to access invalid index: 3: invalid index referenced'
  - name: an unknown operation
    patch: [{op: Add, path: /spec/x, value: 1}]
    error: 'JSON Patch: Unexpected kind: Add'
