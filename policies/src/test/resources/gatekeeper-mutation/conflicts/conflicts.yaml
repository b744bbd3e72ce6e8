- name: an object and a list disable all that use the field, and no other
  edits:
    - {kind: Assign, spec: {location: spec.pool.size}, reason: 'it takes spec.pool for an object, but Assign "sample" takes it for a list keyed by id'}
    - {kind: Assign, spec: {location: "spec.pool[id: a].size"}, reason: 'it takes spec.pool for a list keyed by id, but Assign "sample" takes it for an object'}
    - {kind: ModifySet, spec: {location: spec.pool.flags}, reason: 'it takes spec.pool for an object, but Assign "sample" takes it for a list keyed by id'}
    - {kind: Assign, spec: {location: spec.pool}}
    - {kind: Assign, spec: {location: spec.other.size}}
- name: two keys for one list
  edits:
    - {kind: Assign, spec: {location: "a[id: x].b"}, reason: 'it takes a for a list keyed by id, but Assign "sample" takes it for a list keyed by name'}
    - {kind: Assign, spec: {location: "a[name: x].b"}, reason: 'it takes a for a list keyed by name, but Assign "sample" takes it for a list keyed by id'}
- name: all items of a list have one type
  edits:
    - {kind: ModifySet, spec: {location: "a[id: x].b"}, reason: 'it takes a[id: x].b for a set, but AssignImage "sample" takes it for a string'}
    - {kind: AssignImage, spec: {location: "a[id: z].b"}, reason: 'it takes a[id: z].b for a string, but ModifySet "sample" takes it for a set'}
- name: a set is not a keyed list
  edits:
    - {kind: ModifySet, spec: {location: a}, reason: 'it takes a for a set, but Assign "sample" takes it for a list keyed by id'}
    - {kind: Assign, spec: {location: "a[id: *].b"}, reason: 'it takes a for a list keyed by id, but ModifySet "sample" takes it for a set'}
- name: other types and other operations do not meet
  edits:
    - {kind: ModifySet, spec: {location: a, applyTo: [{groups: [""], versions: [v1], kinds: [Pod], operations: [CREATE]}]}}
    - {kind: AssignImage, spec: {location: a, applyTo: [{groups: [""], versions: [v1], kinds: [Pod], operations: [UPDATE]}]}}
    - {kind: Assign, spec: {location: a.b, applyTo: [{groups: [""], versions: [v2], kinds: [Pod]}]}}
    - {kind: AssignMetadata}
