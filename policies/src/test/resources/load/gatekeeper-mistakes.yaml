apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Any
metadata: {name: c}
spec:
  enforcementAction: block #! error: spec.enforcementAction: "block" is not supported; use one of deny, warn, dryrun
  match:
    namespaces: [team-*-prod] #! error: spec.match.namespaces[0]: may have a * only at its start and its end
    excludeNamespaces: [a] #! warning: spec.match.excludeNamespaces: unknown key; did you mean "excludedNamespaces"?
---
apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata: {name: settings} #! error: metadata.name: must be "config", the only Config that Gatekeeper reads
---
apiVersion: externaldata.gatekeeper.sh/v1beta1 #! error: Provider "p" is a policy of Gatekeeper's external data, which Fleetgate cannot run
kind: Provider
metadata: {name: p}
