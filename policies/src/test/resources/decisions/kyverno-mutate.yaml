route: mutate
shows:
  - &policy {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}
  - &pods {any: [{resources: {kinds: [Pod]}}]}
  - &mark {name: mark, match: *pods, mutate: {patchStrategicMerge: {spec: {+(hostname): marked}}}}
  - &append {name: append, match: *pods, mutate: {patchesJson6902: "- {op: add, path: /spec/runs/-, value: x}"}}
  - &repeat {name: repeat, match: *pods, mutate: {patchStrategicMerge: {spec: {saw: "{{ request.object.spec.hostname }}"}}}}
  - &broken {name: broken, match: *pods, mutate: {patchesJson6902: "- {op: replace, path: /spec/none, value: x}"}}
  - &exception
    apiVersion: kyverno.io/v2
    kind: PolicyException
    metadata: {name: e, namespace: shop}
    spec: {match: *pods, exceptions: [{policyName: p, ruleNames: [mark]}]}
setObjects: [{<<: *policy, spec: {rules: [*mark]}}]
cases:
  - {name: a change is sent, expect: {spec: {hostname: marked}}}
  - name: two rules get different random text
    setObjects:
      - <<: *policy
        spec:
          rules:
            - {name: a, match: *pods, mutate: {patchStrategicMerge: {spec: {same: "{{ random('[a-z]{20}') }}"}}}}
            - {name: b, match: *pods, mutate: {patchStrategicMerge: {spec: {same: "{{ to_string(random('[a-z]{20}') == request.object.spec.same) }}"}}}}
    expect: {spec: {same: 'false'}}
  - {name: warn does not patch, mode: warn, expect: {warnings: ['policy "p/mark" would change /spec/hostname']}}
  - name: a controller's template is patched
    request:
      kind: {group: batch, version: v1, kind: CronJob}
      resource: {group: batch, version: v1, resource: cronjobs}
      object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {}}
    expect: {spec: {jobTemplate: {spec: {template: {spec: {hostname: marked}}}}}}
  - name: a later rule sees an earlier one's change, and nothing runs twice
    setObjects: [{<<: *policy, spec: {rules: [*append, *mark, *repeat]}}]
    expect: {spec: {runs: [x], hostname: marked, saw: marked}}
  - name: its match does too
    setObjects:
      - <<: *policy
        spec:
          rules:
            - {name: label, match: *pods, mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}}
            - {<<: *mark, match: {any: [{resources: {kinds: [Pod], selector: {matchLabels: {a: b}}}}]}}
    expect: {spec: {hostname: marked}}
  - name: the webhook's conditions do not
    setObjects:
      - <<: *policy
        spec:
          webhookConfiguration: {matchConditions: [{name: unmarked, expression: "!has(object.spec.hostname)"}]}
          rules: [*mark, *append]
    expect: {spec: {hostname: marked, runs: [x]}}
  - name: and images stays as it came
    request: {object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: "web:1"}]}}}
    setObjects:
      - <<: *policy
        spec:
          rules:
            - {name: a, match: *pods, mutate: {patchStrategicMerge: {spec: {containers: [{name: a, image: "web:2"}]}}}}
            - {name: b, match: *pods, mutate: {patchStrategicMerge: {spec: {saw: "{{ images.containers.a.tag }}"}}}}
    expect: {spec: {containers: [{name: a, image: "web:2"}], saw: "1"}}
  - name: ClusterPolicies run before Policies, and each kind by name
    setObjects:
      - {<<: *policy, kind: Policy, metadata: {name: a, namespace: shop}, spec: {rules: [{<<: *append, mutate: {patchesJson6902: "- {op: add, path: /spec/runs/-, value: last}"}}]}}
      - {<<: *policy, metadata: {name: c}, spec: {rules: [*append]}}
      - {<<: *policy, metadata: {name: b}, spec: {rules: [{<<: *append, mutate: {patchesJson6902: "- {op: add, path: /spec/runs/-, value: first}"}}]}}
    expect: {spec: {runs: [first, x, last]}}
  - name: applyRules One stops at the first change
    setObjects: [{<<: *policy, spec: {applyRules: One, rules: [*mark, *append]}}]
    expect: {spec: {hostname: marked}}
  - name: and goes on past a rule that changes nothing
    request: {object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {hostname: own}}}
    setObjects: [{<<: *policy, spec: {applyRules: One, rules: [*mark, *append]}}]
    expect: {spec: {hostname: own, runs: [x]}}
  - name: an exception lifts one rule
    setObjects: [{<<: *policy, spec: {rules: [*mark, *append]}}, *exception]
    expect:
      spec: {runs: [x]}
      recorded: [exempted]
      exempted: '[{"set":"set","policy":"p/mark","effect":"exempted","message":"changes /spec/hostname","exemption":{"set":"set","name":"shop/e","reason":""}}]'
  - name: also among rules that run together
    setObjects: [{<<: *policy, spec: {applyRules: One, rules: [*mark, *append]}}, *exception]
    expect: {spec: {runs: [x]}}
  - name: an error denies, in the words of the first policy that has one
    setObjects:
      - {<<: *policy, spec: {emitWarning: true, rules: [*mark, *broken]}}
      - {<<: *policy, metadata: {name: q}, spec: {rules: [*broken]}}
    expect:
      code: 400
      message: >-
        mutation policy p error: failed to apply policy p rules [broken: failed to patch resource:
        replace operation does not apply: doc is missing key: /spec/none: missing value]
  - name: under Ignore it warns, and undoes its own policy's changes only
    setObjects:
      - {<<: *policy, spec: {failurePolicy: Ignore, rules: [*mark, *broken]}}
      - {<<: *policy, metadata: {name: q}, spec: {rules: [*append]}}
    expect:
      spec: {runs: [x]}
      warnings:
        - "policy p.broken: failed to patch resource: replace operation does not apply: doc is missing key: /spec/none: missing value"
  - name: emitWarning tells of a change
    setObjects: [{<<: *policy, spec: {emitWarning: true, rules: [*mark]}}]
    expect: {spec: {hostname: marked}, warnings: ["policy p.mark: mutated Pod/web"]}
  - name: a variable enters a JSON Patch before it is parsed
    request: {object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {a: "7", b: {c: [1]}}}}
    setObjects:
      - <<: *policy
        spec:
          rules:
            - <<: *append
              mutate:
                patchesJson6902: |
                  - {op: replace, path: /spec/a, value: {{ request.object.spec.a }} }
                  - {op: add, path: /spec/d, value: {{ request.object.spec.b }} }
    expect: {spec: {a: 7, b: {c: [1]}, d: {c: [1]}}}
  - name: sort_by sorts the object's own list, but not a projection of it
    request: {object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {a: [{k: 2}, {k: 1}], b: [{k: 2}, {k: 1}]}}}
    setObjects:
      - <<: *policy
        spec:
          rules:
            - <<: *mark
              mutate:
                patchStrategicMerge:
                  spec: {least: "{{ sort_by(request.object.spec.a, &k)[0].k }}{{ sort_by(request.object.spec.b[], &k)[0].k }}"}
    expect: {spec: {a: [{k: 1}, {k: 2}], b: [{k: 2}, {k: 1}], least: "11"}}
  - name: a ConfigMap is read for each element
    state: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {v: one}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {v: two}}]
    setObjects:
      - <<: *policy
        spec:
          rules:
            - <<: *append
              mutate:
                foreach:
                  - list: "['a', 'b']"
                    context: [{name: cm, configMap: {namespace: shop, name: "{{ element }}"}}]
                    patchesJson6902: "- {op: add, path: /spec/runs/-, value: {{ cm.data.v }} }"
    expect: {spec: {runs: [one, two]}}
---
route: mutate
shows:
  - &policy {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}
  - &rule {name: r, match: {any: [{resources: {kinds: [Pod]}}]}}
  - &note "- {op: add, path: /spec/runs/-, value: '{{ elementIndex }}{{ element }}' }"
request: {object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {list: [a, null, c]}}}
cases:
  - name: foreach goes forwards, and passes over null
    setObjects: [{<<: *policy, spec: {rules: [{<<: *rule, mutate: {foreach: [{list: request.object.spec.list, patchesJson6902: *note}]}}]}}]
    expect: {spec: {list: [a, null, c], runs: [0a, 2c]}}
  - name: backwards it keeps each element's index
    setObjects: [{<<: *policy, spec: {rules: [{<<: *rule, mutate: {foreach: [{list: request.object.spec.list, order: Descending, patchesJson6902: *note}]}}]}}]
    expect: {spec: {list: [a, null, c], runs: [2c, 0a]}}
  - name: merged items keep the list's order
    setObjects:
      - <<: *policy
        spec: {rules: [{<<: *rule, mutate: {foreach: [{list: request.object.spec.list, patchStrategicMerge: {spec: {volumes: [{name: "{{ element }}"}]}}}]}}]}
    expect: {spec: {list: [a, null, c], volumes: [{name: a}, {name: c}]}}
  - name: a later loop sees an earlier one's changes, and preconditions pick elements
    setObjects:
      - <<: *policy
        spec:
          rules:
            - <<: *rule
              mutate:
                foreach:
                  - {list: request.object.spec.list, patchesJson6902: *note}
                  - list: request.object.spec.runs
                    preconditions: {all: [{key: "{{ element }}", operator: Equals, value: 2c}]}
                    patchesJson6902: *note
    expect: {spec: {list: [a, null, c], runs: [0a, 2c, 12c]}}
  - name: a nested loop is generated for a controller, and leaves its template whole
    request:
      kind: {group: apps, version: v1, kind: Deployment}
      resource: {group: apps, version: v1, resource: deployments}
      object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: a, args: [b]}]}}}}
    setObjects:
      - <<: *policy
        spec:
          rules:
            - <<: *rule
              mutate:
                foreach:
                  - list: request.object.spec.containers
                    foreach: [{list: element.args, patchStrategicMerge: {spec: {hostname: "{{ element0.name }}{{ element1 }}"}}}]
    expect: {spec: {template: {spec: {containers: [{name: a, args: [b]}], hostname: ab}}}}
  - name: a list that cannot be evaluated is an error
    setObjects: [{<<: *policy, spec: {rules: [{<<: *rule, mutate: {foreach: [{list: request.object.spec.none, patchesJson6902: *note}]}}]}}]
    expect:
      code: 400
      message: >-
        mutation policy p error: failed to apply policy p rules [r: failed to evaluate list
        request.object.spec.none: JMESPath query failed: Unknown key "none" in path]
