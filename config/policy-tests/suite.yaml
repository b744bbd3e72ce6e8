# Tests of the starter policies. Run them with: ./fleetgate test config/policy-tests
apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
metadata: {name: starter-policies}
tests:
  - name: pod-security-baseline
    template: ../policies/pod-security-baseline
    cases:
      - {name: a plain Deployment passes, object: plain-deployment.yaml, assertions: [{violations: no}]}
      - name: a privileged init container is named
        object: privileged-pod.yaml
        assertions: [{violations: 1, message: privileged.*setup}]
      - {name: an old Pod can lose its finalizer, object: finalizer-removal.yaml, assertions: [{violations: no}]}
  - name: pod-security-restricted
    template: ../policies/pod-security-restricted
    cases:
      - {name: a hardened Pod passes, object: hardened-pod.yaml, assertions: [{violations: no}]}
      - name: a plain Deployment may escalate
        object: plain-deployment.yaml
        assertions: [{violations: 1, message: allowPrivilegeEscalation}]
  - name: allowed-registries
    template: ../policies/allowed-registries
    cases:
      - {name: a listed registry passes, object: hardened-pod.yaml, assertions: [{violations: no}]}
      - {name: Docker Hub is not listed, object: plain-deployment.yaml, assertions: [{violations: 1, message: images must come from}]}
      - name: a look-alike host is not the registry
        object: privileged-pod.yaml
        assertions: [{violations: 1, message: "change the image of: .*setup"}]
  - name: required-labels
    template: ../policies/required-labels
    cases:
      - {name: a labelled Pod passes, object: hardened-pod.yaml, assertions: [{violations: no}]}
      - name: a template needs them too
        object: plain-deployment.yaml
        assertions: [{violations: 1, message: "Pod template a value for: app.kubernetes.io/name$"}]
  - name: resource-limits
    template: ../policies/resource-limits
    cases:
      - {name: modest limits pass, object: hardened-pod.yaml, assertions: [{violations: no}]}
      - {name: limits are required, object: plain-deployment.yaml, assertions: [{violations: 1, message: ^limits are required}]}
