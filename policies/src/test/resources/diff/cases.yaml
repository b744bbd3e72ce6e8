- name: a whole double is the same number
  before: {a: 1, b: [2.0, {c: 0}]}
  after: {b: [2, {c: -0.0}], a: 1.0}
  patch: []
- name: integers that one double stands for still differ
  before: {a: 9007199254740993}
  after: {a: 9007199254740992.0}
  patch: [{op: replace, path: /a, value: 9007199254740992.0}]
- name: an object without metadata gains it whole
  before: {kind: Thing}
  after: {kind: Thing, metadata: {labels: {a: b}}}
  patch: [{op: add, path: /metadata, value: {labels: {a: b}}}]
- name: null is not absence
  before: {a: null, b: null}
  after: {b: 1, c: null}
  patch: [{op: remove, path: /a}, {op: replace, path: /b, value: 1}, {op: add, path: /c, value: null}]
- name: names are escaped
  before: {a/b: {'~1': 1}}
  after: {a/b: {'~1': 2, '': 3}}
  patch: [{op: replace, path: /a~1b/~01, value: 2}, {op: add, path: /a~1b/, value: 3}]
- name: the root changes its type
  before: null
  after: {}
  patch: [{op: replace, path: '', value: {}}]
- name: insertions and removals leave the other items alone
  before: [a, b, c, d, e]
  after: [x, a, c, d, z, e]
  patch: [{op: add, path: /0, value: x}, {op: remove, path: /2}, {op: add, path: /4, value: z}]
- name: a list is cut from its end
  before: [a, b, c]
  after: [a]
  patch: [{op: remove, path: /2}, {op: remove, path: /1}]
- name: one item moves past the others
  before: [a, b, c, d]
  after: [b, c, d, a]
  patch: [{op: remove, path: /0}, {op: add, path: /3, value: a}]
- name: named items are followed through an insertion and an edit
  before: [{name: web}, {name: log}]
  after: [{name: mesh}, {name: web, tty: true}, {name: log, tty: true}]
  patch:
    - {op: add, path: /0, value: {name: mesh}}
    - {op: add, path: /1/tty, value: true}
    - {op: add, path: /2/tty, value: true}
- name: an insertion among items of one name
  before: [{name: data, at: /a}, {name: data, at: /b}]
  after: [{name: data, at: /c}, {name: data, at: /a}, {name: data, at: /b}]
  patch: [{op: add, path: /0, value: {name: data, at: /c}}]
