kind: ModifySet
cases:
  - name: merge appends each missing value once, and keeps repeats
    location: spec.flags
    parameters: {values: {fromList: [c, a, c, "1"]}}
    spec: {flags: [a, a, 1]}
    gives: {flags: [a, a, 1, c, "1"]}
  - name: merge compares deeply
    location: spec.flags
    parameters: {operation: merge, values: {fromList: [{a: 1, b: [2]}]}}
    spec: {flags: [{b: [2], a: 1}]}
  - name: merge writes a missing list as it is given
    location: spec.pool.flags
    parameters: {values: {fromList: [a, a]}}
    spec: {}
    gives: {pool: {flags: [a, a]}}
  - name: prune removes every equal value
    location: "spec.workers[id: *].flags"
    parameters: {operation: prune, values: {fromList: [a, {b: 1}]}}
    spec: {workers: [{flags: [a, c, {b: 1}, a]}, {flags: [a]}, {}]}
    gives: {workers: [{flags: [c]}, {flags: []}, {}]}
  - name: prune finds nothing
    location: spec.flags
    parameters: {operation: prune, values: {fromList: [a]}}
    spec: {flags: [b]}
  - name: prune creates the parents of a missing list, but not the list
    location: "spec.workers[id: a].tuning.flags"
    parameters: {operation: prune, values: {fromList: [a]}}
    spec: {}
    gives: {workers: [{id: a, tuning: {}}]}
  - name: a string is not a set
    location: spec.flags
    parameters: {values: {fromList: [a]}}
    spec: {flags: hunter2}
    error: a value of type string is not a list of values, cannot treat it as a set
