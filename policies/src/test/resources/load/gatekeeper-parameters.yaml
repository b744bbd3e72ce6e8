apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: limits}
spec:
  crd:
    spec:
      names: {kind: limits}
      validation:
        openAPIV3Schema:
          type: object
          descrption: a stray key
          required: [most]
          properties:
            most: {type: integer, minimum: 1}
            mode: {type: string, enum: [hard, soft]}
            names: {type: array, maxItems: 2, items: {type: string, pattern: "^[a-z]+$"}}
            port: {x-kubernetes-int-or-string: true}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package limits
        violation[{"msg": "m"}] {
          data.inventory.cluster.v1.Node[_] #! warning: no Config or SyncSet syncs what this reads from data.inventory, so it is always undefined
        }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: limits
metadata: {name: wrong}
spec:
  parameters:
    most: 0 #! error: spec.parameters.most: is not above the minimum of 1
    mode: firm #! error: spec.parameters.mode: must be one of ["hard","soft"]
    names: #! error: spec.parameters.names: is above maxItems, 2
      - a
      - B #! error: spec.parameters.names[1]: must match ^[a-z]+$
      - 3 #! error: spec.parameters.names[2]: must be of type string
    port: true #! error: spec.parameters.port: must be of type integer or string
    mots: 2 #! error: spec.parameters.mots: is not in the template's schema; did you mean "most"?
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: limits
metadata: {name: lacking}
spec:
  parameters: {most: null} #! error: spec.parameters: needs "most"
---
apiVersion: constraints.gatekeeper.sh/v1beta1 #! error: Limit "orphan" names ConstraintTemplate "Limit", which is not defined; did you mean "limits"?
kind: Limit
metadata: {name: orphan}
---
apiVersion: expansion.gatekeeper.sh/v1beta1 #! error: ExpansionTemplate "endless" applies to what comes of its own output, so it would never end
kind: ExpansionTemplate
metadata: {name: endless}
spec:
  applyTo: [{groups: [""], versions: [v1], kinds: [Pod]}]
  templateSource: spec
  generatedGVK: {version: v1, kind: Pod}
