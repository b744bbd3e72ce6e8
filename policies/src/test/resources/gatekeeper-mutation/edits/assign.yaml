kind: Assign
cases:
  - name: replaces a mapping instead of merging
    location: spec.limits
    parameters: {assign: {value: {cpu: 2}}}
    spec: {limits: {memory: 1Gi}, other: 1}
    gives: {limits: {cpu: 2}, other: 1}
  - name: an equal value is no change
    location: spec.limits
    parameters: {assign: {value: {cpu: 2, memory: 1Gi}}}
    spec: {limits: {memory: 1Gi, cpu: 2}}
  - name: replaces a null
    location: spec.size
    parameters: {assign: {value: false}}
    spec: {size: null}
    gives: {size: false}
  - name: creates objects, lists and keyed items on the way
    location: "spec.pool.workers[id: 7].env[name: ZONE].value"
    parameters: {assign: {value: north}}
    spec: {}
    gives: {pool: {workers: [{id: 7, env: [{name: ZONE, value: north}]}]}}
  - name: a glob creates nothing
    location: "spec.pool.workers[id: 7].env[name: *].value"
    parameters: {assign: {value: north}}
    spec: {}
  - name: a glob enters items that lack the key
    location: "spec.workers[id: *].size"
    parameters: {assign: {value: 3}}
    spec: {workers: [{id: 1, size: 3}, {}]}
    gives: {workers: [{id: 1, size: 3}, {size: 3}]}
  - name: a quoted star is not a glob
    location: "spec.workers[id: '*'].size"
    parameters: {assign: {value: 3}}
    spec: {workers: [{id: a}]}
    gives: {workers: [{id: a}, {id: "*", size: 3}]}
  - name: a key enters each item that has it, with that type, and passes over scalars
    location: "spec.workers[id: 7].size"
    parameters: {assign: {value: 3}}
    spec: {workers: [x, {id: 7}, {id: "7"}, {id: 7}]}
    gives: {workers: [x, {id: 7, size: 3}, {id: "7"}, {id: 7, size: 3}]}
  - name: a final key replaces the first such item only
    location: "spec.workers[id: a]"
    parameters: {assign: {value: {id: a, size: 3}}}
    spec: {workers: [{id: b}, {id: a, old: 1}, {id: a}, x]}
    gives: {workers: [{id: b}, {id: a, size: 3}, {id: a}, x]}
  - name: a final key appends
    location: "spec.workers[id: a]"
    parameters: {assign: {value: {id: a, size: 3}}}
    spec: {workers: [{id: b}]}
    gives: {workers: [{id: b}, {id: a, size: 3}]}
  - name: copies the name
    location: spec.owner
    parameters: {assign: {fromMetadata: {field: name}}}
    spec: {}
    gives: {owner: sample}
  - name: a missing namespace is the empty string
    location: spec.owner
    parameters: {assign: {fromMetadata: {field: namespace}}}
    spec: {}
    gives: {owner: ""}
  - name: a null on the way is an error
    location: spec.pool.size
    parameters: {assign: {value: 3}}
    spec: {pool: null}
    error: "mismatch between path entry (type: object) and received object (type: <nil>). Path: size"
  - name: a scalar under a glob is an error that does not quote it
    location: "spec.workers[id: *].size"
    parameters: {assign: {value: 3}}
    spec: {workers: [{}, hunter2]}
    error: "mismatch between path entry (type: object) and received object (type: string). Path: size"
  - name: a mapping is not a list
    location: "spec.workers[id: *].size"
    parameters: {assign: {value: 3}}
    spec: {workers: {}}
    error: "mismatch between path entry (type: List) and received object (type: map[string]interface {}). Path: [id: *]"
  - name: a scalar before a final key is an error
    location: "spec.workers[id: a]"
    parameters: {assign: {value: {id: a}}}
    spec: {workers: [1.5, {id: a}]}
    error: cast error, unable to case float64 to map[string]interface{}
