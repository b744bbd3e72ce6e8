apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Any
metadata: {name: c}
spec:
  enforcementAction: block #! error: spec.enforcementAction: "block" is not supported; use one of deny, warn, dryrun
  match:
    namespaces: [team-*-prod] #! error: spec.match.namespaces[0]: may have a * only at its start and its end
    excludeNamespaces: [a] #! error: spec.match.excludeNamespaces: unknown key; did you mean "excludedNamespaces"?
---
apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata: {name: settings} #! error: metadata.name: must be "config", the only Config that Gatekeeper reads
---
apiVersion: externaldata.gatekeeper.sh/v1beta1
kind: Provider
metadata: {name: p}
spec:
  url: http://images.security:8090 #! error: spec.url: must be an https URL without a user, such as https://images.security:8090/check
  caBundle: bm90IFBFTQ== #! error: spec.caBundle: must be the base64 of the provider's CA certificates in PEM
---
apiVersion: constraint.gatekeeper.sh/v1beta1
kind: Any #! error: kind: is none of Assign, AssignImage, AssignMetadata, Config, ConstraintTemplate, ExpansionTemplate, ModifySet, Provider, SyncSet; a constraint's group is constraints.gatekeeper.sh
metadata: {name: misspelt-group}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: calls}
spec:
  crd: {spec: {names: {kind: Calls}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package calls

        violation[{"msg": "m"}] {
          http.send({}) #! error: spec.targets[0].rego: at 4:3 of the Rego: undefined function http.send: no rule defines it, and it is not a supported built-in
        }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: exported}
spec:
  crd: {spec: {names: {kind: Exported}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: "package exported\n\nviolation[{\"msg\": \"a\\nb\"}] {\n\tinput.review.name
        == \"web\"\n\topa.runtime()\n\tinput.review.namespace #! error: spec.targets[0].rego: at 5:2 of the Rego: undefined function opa.runtime: no rule defines it, and it is not a supported built-in
        == \"shop\"\n}\n"
