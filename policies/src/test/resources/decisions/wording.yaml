cases:
  - name: a warning loses its line breaks, or the API server would drop it
    policies: [{name: p, policy: {validations: [{expression: "1 >\n\t2"}]}, binding: {validationActions: [Warn]}}]
    expect: {warnings: ["Validation failed for ValidatingAdmissionPolicy 'p' with binding 'p-b': failed expression: 1 > 2"]}
  - name: Audit leaves an annotation whose key has no slash
    policies: [{name: p, policy: {validations: [{expression: "true"}, {expression: "false", message: m}]}, binding: {validationActions: [Audit]}}]
    expect:
      validation.policy.admission.k8s.io_validation_failure: '[{"message":"m","policy":"p","binding":"p-b","expressionIndex":1,"validationActions":["Audit"]}]'
      recorded: [audit]
  - name: a message expression that fails gives way to the message
    policies: [{name: p, policy: {validations: [{expression: "false", message: plain, messageExpression: "'a' + object.nothing"}]}}]
    expect: {code: 422, message: "ValidatingAdmissionPolicy 'p' with binding 'p-b' denied request: plain"}
  - name: an error is Invalid whatever the reason says
    policies: [{name: p, policy: {validations: [{expression: "object.nothing == 1", reason: Forbidden}]}}]
    expect:
      code: 422
      message: "ValidatingAdmissionPolicy 'p' with binding 'p-b' denied request: expression 'object.nothing == 1' resulted in error: no such key: nothing"
  - name: Ignore waives an error
    policies: [{name: p, policy: {failurePolicy: Ignore, validations: [{expression: "object.nothing == 1"}]}}]
    expect: {}
  - name: a false condition beats one that fails
    policies:
      - name: p
        policy:
          matchConditions: [{name: fails, expression: "object.nothing == 1"}, {name: is-false, expression: "false"}]
          validations: [{expression: "false"}]
    expect: {}
  - name: a variable that is not read is not evaluated
    failurePolicy: Ignore
    unavailable: [shop]
    policies:
      - name: p
        policy: {variables: [{name: unread, expression: namespaceObject.metadata.name}], validations: [{expression: "true"}]}
    expect: {warnings: ['the namespace check was skipped: namespace "shop" of cluster "one" is unavailable: timed out']}
