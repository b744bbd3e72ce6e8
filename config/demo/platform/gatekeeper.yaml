apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: teamlabel
spec:
  crd:
    spec:
      names: {kind: TeamLabel}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package teamlabel

        violation[{"msg": "add the label team, so that alerts reach the owner"}] {
          not input.review.object.metadata.labels.team
        }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: TeamLabel
metadata:
  name: workloads
spec:
  match:
    kinds: [{apiGroups: [apps], kinds: [Deployment, DaemonSet]}]
---
apiVersion: mutations.gatekeeper.sh/v1
kind: Assign
metadata:
  name: short-history
spec:
  applyTo: [{groups: [apps], versions: [v1], kinds: [Deployment]}]
  location: spec.revisionHistoryLimit
  parameters:
    assign: {value: 3}
