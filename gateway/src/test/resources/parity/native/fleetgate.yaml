# Only the engines are used, with the facts of a real API server.
version: 1
policySets:
  - {name: starter, path: ../../../../../../config/policies, clusterSelector: {matchLabels: {env: prod}}}
  - {name: fleet, path: kubernetes.yaml, clusterSelector: {matchLabels: {env: prod}}}
  - {name: gatekeeper, path: gatekeeper.yaml, clusterSelector: {matchLabels: {env: prod}}, ignoreLabelNamespaces: ["team-*"]}
  - {name: k-rail, path: k-rail.yaml, clusterSelector: {matchLabels: {env: prod}}}
  - {name: kyverno, path: kyverno.yaml, clusterSelector: {matchLabels: {env: prod}}}
  - {name: exemptions, path: exemptions.yaml, clusterSelector: {matchLabels: {env: prod}}}
  - {name: teams, path: tenant.yaml, clusterSelector: {matchLabels: {env: prod}}, namespaces: ["team-*"], mayExempt: [fleet]}
  - {name: lock, path: deny-all.yaml, clusterSelector: {matchLabels: {env: locked}}}
  - {name: greedy, path: costly.yaml, clusterSelector: {matchLabels: {env: shared}}, namespaces: ["kube-pub*"]}
clusters:
  - {name: prod, labels: {env: prod}, snapshot: state, auth: none}
  - {name: locked, labels: {env: locked}, snapshot: state, auth: none}
  - {name: shared, labels: {env: shared}, snapshot: state, auth: none}
