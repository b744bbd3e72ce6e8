apiVersion: externaldata.gatekeeper.sh/v1beta1
kind: Provider
metadata: {name: digests}
spec:
  url: https://digests.gatekeeper-system:8090/resolve #! warning: the host of Provider "digests" looks like a Service's name, which resolves only inside its cluster; give the gateway an address in the policy set's providerAddresses
  caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJjRENDQVJlZ0F3SUJBZ0lVTVhpVHJocWFkejY3TEx6eHpYQ1hQNXM0SVVBd0NnWUlLb1pJemowRUF3SXcKRFRFTE1Ba0dBMVVFQXd3Q1kyRXdJQmNOTWpZeE1qTXhNRFl5T1RJeVdoZ1BNakV5TmpFeU1EY3dOakk1TWpKYQpNQTB4Q3pBSkJnTlZCQU1NQW1OaE1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEUWdBRUh4NnpjQnFWCkYwSXlqby9jNExHazVTeFRJTHpyZUE3NmplQjJEMm4zVnpvVG5SaWVsMUZSVlFLbVJQK25oN2xlWmxFRTNwS3kKTGJHaUdrbHpEMmYrb3FOVE1GRXdIUVlEVlIwT0JCWUVGRkNWNDJRUGJsUGRlczlNaG9RRW5TdXhLelJPTUI4RwpBMVVkSXdRWU1CYUFGRkNWNDJRUGJsUGRlczlNaG9RRW5TdXhLelJPTUE4R0ExVWRFd0VCL3dRRk1BTUJBZjh3CkNnWUlLb1pJemowRUF3SURSd0F3UkFJZ0drMFFGY2ZIc1dmS3JaWmlOdWFxVXZyWnhvUFpyYnFuL3dxMnNqa2UKVWtRQ0lIZXgraXc0WWxYcVBXMzN6WnE2elB0L2NCcEJXSTVjWEo2ZCtTaldkSlVqCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
---
apiVersion: mutations.gatekeeper.sh/v1
kind: AssignMetadata
metadata: {name: owner}
spec:
  location: metadata.annotations.owner
  parameters:
    assign:
      externalData:
        provider: digest #! error: Provider "digest" is not defined; did you mean "digests"?
        dataSource: Username
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: scanned}
spec:
  crd: {spec: {names: {kind: Scanned}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package scanned

        violation[{"msg": "m"}] {
          external_data({"provider": "digests", "keys": ["a"]})
          external_data({"provider": "scanner", "keys": ["a"]}) #! error: Provider "scanner" is not defined
        }
---
{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Scanned, metadata: {name: c}}
