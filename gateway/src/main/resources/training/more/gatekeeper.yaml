apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: containerrules}
spec:
  crd:
    spec:
      names: {kind: ContainerRules}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            labels: {type: array, items: {type: string}}
            prefixes: {type: array, items: {type: string}}
            tag: {type: string}
  targets:
    - target: admission.k8s.gatekeeper.sh
      libs:
        - |
          package lib.pods

          containers[c] { c := input.review.object.spec.containers[_] }
          containers[c] { c := input.review.object.spec.initContainers[_] }

          mebibytes(text) = n { endswith(text, "Gi"); n := to_number(trim_suffix(text, "Gi")) * 1024 }
          mebibytes(text) = n { endswith(text, "Mi"); n := to_number(replace(text, "Mi", "")) }
      rego: |
        package containerrules

        import data.lib.pods

        violation[{"msg": msg, "details": {"missing": missing}}] {
          present := {label | input.review.object.metadata.labels[label]}
          missing := {label | label := input.parameters.labels[_]} - present
          count(missing) > 0
          msg := sprintf("add the labels %v", [missing])
        }

        violation[{"msg": msg}] {
          c := pods.containers[_]
          matches := [ok | prefix := input.parameters.prefixes[_]; ok := startswith(c.image, prefix)]
          not any(matches)
          msg := sprintf("container <%v> has the image <%v>", [c.name, c.image])
        }

        violation[{"msg": concat(" ", [c.name, "has an odd tag"])}] {
          c := pods.containers[_]
          parts := split(c.image, ":")
          not regex.match(input.parameters.tag, parts[count(parts) - 1])
        }

        violation[{"msg": sprintf("%v needs a limit of 4Gi at most", [c.name])}] {
          c := pods.containers[_]
          not limited(c)
        }

        limited(c) { pods.mebibytes(c.resources.limits.memory) <= 4096 }

        violation[{"msg": "no host network"}] {
          input.review.operation != "DELETE"
          object.get(input.review.object.spec, "hostNetwork", false) == true
        }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ContainerRules
metadata: {name: pods}
spec:
  match:
    kinds: [{apiGroups: [""], kinds: [Pod]}]
    excludedNamespaces: ["kube-*"]
  parameters: {labels: [team], prefixes: [registry.example.com/], tag: "^[0-9.]+$"}
