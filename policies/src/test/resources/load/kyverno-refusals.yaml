apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: p}
spec:
  rules:
    - name: a
      match: &pods {any: [{resources: {kinds: [Pod]}}]}
      generate: {kind: Secret} #! error: spec.rules[0].generate: rule "a" of ClusterPolicy "p" cannot run: Fleetgate creates no objects
    - name: b
      match: *pods
      mutate: {targets: [{kind: Secret}]} #! error: spec.rules[1].mutate.targets: rule "b" of ClusterPolicy "p" cannot run: Fleetgate changes only the object of a request
    - name: c
      match: *pods
      validate: {manifests: {attestors: []}} #! error: spec.rules[2].validate.manifests: rule "c" of ClusterPolicy "p" cannot run: Fleetgate verifies no signed manifests
    - name: d
      match: *pods
      validate:
        foreach:
          - list: request.object.spec.containers
            context:
              - {name: s, apiCall: {service: {url: 'https://example.com'}}} #! error: spec.rules[3].validate.foreach[0].context[0].apiCall.service: rule "d" of ClusterPolicy "p" cannot run: Fleetgate calls no service outside the cluster's API server
            deny: {}
    - name: e
      match: *pods
      validate: {assert: {object: {}}} #! error: spec.rules[4].validate.assert: rule "e" of ClusterPolicy "p" cannot run: Fleetgate runs no assertion trees; write it as a pattern, a deny or CEL
---
apiVersion: kyverno.io/v2
kind: ClusterCleanupPolicy #! error: kind: ClusterCleanupPolicy "old" cannot run: Fleetgate deletes no objects
metadata: {name: old}
---
apiVersion: kyverno.io/v1
kind: ClusterPolcy #! error: kind: "ClusterPolcy" is no kind of Kyverno that runs here; did you mean "ClusterPolicy"?
metadata: {name: kind}
---
apiVersion: kiverno.io/v1 #! error: apiVersion: the group of a ClusterPolicy is kyverno.io
kind: ClusterPolicy
metadata: {name: group}
spec: {rules: [{name: r, match: {}, validate: {}}]}
---
apiVersion: cli.kyverno.io/v1alpha1 #! warning: not used: Test "suite" is no policy
kind: Test
metadata: {name: suite}
