apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: p}
spec:
  rules:
    - name: both
      match: &pods {any: [{resources: {kinds: [Pod]}}]}
      mutate: #! error: spec.rules[0].mutate: needs exactly one of patchStrategicMerge, patchesJson6902, foreach
        patchStrategicMerge: {spec: {hostname: h}}
        patchesJson6902: "- {op: remove, path: /spec/hostname}"
    - name: verb
      match: *pods
      mutate:
        patchesJson6902: "- {op: delete, path: /spec/{{ request.name }} }" #! error: spec.rules[1].mutate.patchesJson6902: failed to decode patches: invalid operation: unsupported operation
    - name: slash
      match: *pods
      mutate:
        patchesJson6902: "- {op: remove, path: spec/hostname}" #! error: spec.rules[2].mutate.patchesJson6902: the path "spec/hostname" must begin with a slash
    - name: loops
      match: *pods
      mutate:
        foreach:
          - list: request.object.spec.containers
            order: Backwards #! error: spec.rules[3].mutate.foreach[0].order: "Backwards" is not supported; use one of Ascending, Descending
            patchesJson6902: "- {op: add, path: /spec/a}" #! warning: spec.rules[3].mutate.foreach[0].patchesJson6902: is an error whenever it runs: failed to decode patches: invalid operation: missing value field
          - patchStrategicMerge: {spec: {hostname: h}} #! error: spec.rules[3].mutate.foreach[1].list: is required
    - name: syntax
      match: *pods
      mutate:
        patchesJson6902: |
          - op: add
            path: /spec/a: b #! error: spec.rules[4].mutate.patchesJson6902: invalid YAML: mapping values are not allowed here
