kind: Assign
cases:
  - name: MustNotExist is judged for each item, and a null exists
    location: "spec.workers[id: *].size"
    parameters:
      assign: {value: 3}
      pathTests: [{subPath: "spec.workers[id:*].size", condition: MustNotExist}]
    spec: {workers: [{size: 1}, {}, {size: null}]}
    gives: {workers: [{size: 1}, {size: 3}, {size: null}]}
  - name: a failed test leaves no parents behind
    location: "spec.pool.workers[id: a].size"
    parameters:
      assign: {value: 3}
      pathTests: [{subPath: "spec.pool.workers[id: a].size", condition: MustExist}]
    spec: {}
  - name: MustExist keeps an item from being created
    location: "spec.workers[id: a].size"
    parameters:
      assign: {value: 3}
      pathTests: [{subPath: "spec.workers[id: a]", condition: MustExist}]
    spec: {workers: [{id: b}]}
  - name: MustNotExist keeps an item from being replaced
    location: "spec.workers[id: a]"
    parameters:
      assign: {value: {id: a, size: 3}}
      pathTests: [{subPath: "spec.workers[id: a]", condition: MustNotExist}]
    spec: {workers: [{id: a}]}
  - name: MustNotExist never holds for a glob
    location: "spec.workers[id: *].size"
    parameters:
      assign: {value: 3}
      pathTests: [{subPath: "spec.workers[id: *]", condition: MustNotExist}]
    spec: {workers: [{id: a}]}
  - name: a failed test comes before a mismatch below it
    location: spec.pool.size
    parameters:
      assign: {value: 3}
      pathTests: [{subPath: spec.pool, condition: MustNotExist}]
    spec: {pool: small}
  - name: both conditions hold
    location: spec.pool.size
    parameters:
      assign: {value: 3}
      pathTests:
        - {subPath: spec.pool, condition: MustExist}
        - {subPath: spec.pool.size, condition: MustNotExist}
    spec: {pool: {}}
    gives: {pool: {size: 3}}
  - name: a test without a condition never passes
    location: "spec.workers[id: *].size"
    parameters: {assign: {value: 3}, pathTests: [{subPath: "spec.workers[id: *].size"}]}
    spec: {workers: [{size: 1}, {}]}
