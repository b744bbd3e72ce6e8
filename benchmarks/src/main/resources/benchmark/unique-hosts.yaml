# No two Ingresses may have the same host.
apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata: {name: config, namespace: gatekeeper-system}
spec: {sync: {syncOnly: [{group: networking.k8s.io, version: v1, kind: Ingress}]}}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: uniquehosts}
spec:
  crd: {spec: {names: {kind: UniqueHosts}}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package uniquehosts

      violation[{"msg": msg}] {
        wanted := input.review.object.spec.rules[_].host
        stored := data.inventory.namespace[namespace][version].Ingress[name]
        startswith(version, "networking.k8s.io/")
        stored.spec.rules[_].host == wanted
        [namespace, name] != [input.review.namespace, input.review.name]
        msg := sprintf("the host %v belongs to %v/%v", [wanted, namespace, name])
      }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: UniqueHosts
metadata: {name: unique-hosts}
spec: {match: {kinds: [{apiGroups: [networking.k8s.io], kinds: [Ingress]}]}}
