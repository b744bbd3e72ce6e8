# For `fleetgate train`, which lays this folder over the demo's.
apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
metadata: {name: training}
tests:
  - name: gatekeeper
    template: more/gatekeeper.yaml
    cases:
      - {name: the Pod sets no limits, object: review.json, assertions: [{violations: yes}]}
