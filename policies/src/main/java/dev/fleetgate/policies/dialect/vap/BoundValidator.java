package dev.fleetgate.policies.dialect.vap;

import dev.fleetgate.policies.dialect.shared.CelChecks;
import dev.fleetgate.policies.dialect.shared.Misconfiguration;
import dev.fleetgate.policies.dialect.shared.ValidationFailure;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.export.Exportable;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.PolicyAnalysis;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Tracer;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A ValidatingAdmissionPolicy with one of its bindings. */
record BoundValidator(
    PolicySpec policy,
    CelChecks checks,
    ValidatingBinding binding,
    BindingScope match,
    PolicyAnalysis analysis)
    implements Validator, PolicyMatch.Delegating, Exportable {
  private static final String FAILURE_ANNOTATION =
      "validation.policy.admission.k8s.io/validation_failure";

  @Override
  public Requirements requirements() {
    return match.requirements();
  }

  @Override
  public boolean canDeny(Target target) {
    return canEverDeny();
  }

  @Override
  public boolean canEverDeny() {
    return binding.actions().contains(ValidatingBinding.DENY);
  }

  @Override
  public boolean canWarn() {
    return binding.actions().contains(ValidatingBinding.WARN);
  }

  @Override
  public Optional<NotAuditable> notAuditable() {
    return NotAuditable.of(matchRules()).or(analysis::notAuditable);
  }

  @Override
  public boolean deniesOnce() {
    return true;
  }

  @Override
  public NativeForm nativeForm() throws NotExportableException {
    boolean audited = binding.actions().contains(ValidatingBinding.AUDIT);
    return match.nativeForm(policy, checks.nativeForm(audited));
  }

  @Override
  public Validation validate(Evaluation evaluation) {
    List<ValidationFailure> failures = new ArrayList<>();
    List<Validation.Annotation> annotations = new ArrayList<>();
    try {
      evaluation.forEach(
          match.runs(evaluation),
          params -> {
            evaluation.steps().take(1);
            failures.addAll(checks.run(evaluation, params, annotations));
          });
    } catch (Misconfiguration error) {
      failures.add(ValidationFailure.misconfiguration(error.describe(), binding.spec().location()));
    }
    if (failures.isEmpty() && annotations.isEmpty()) {
      return Validation.NOTHING;
    }
    return new Validation(findingsOf(failures, annotations, evaluation.tracer()), annotations);
  }

  private List<Finding> findingsOf(
      List<ValidationFailure> failures, List<Validation.Annotation> annotations, Tracer tracer) {
    List<Finding> findings = new ArrayList<>();

    for (ValidationFailure failure : failures) {
      if (!checks.counts(failure, tracer)) {
        continue;
      }
      List<String> actions =
          failure.cause() == ValidationFailure.Cause.CONFIGURATION_ERROR
              ? List.of(ValidatingBinding.DENY)
              : binding.actions();
      if (actions.contains(ValidatingBinding.AUDIT)) {
        annotations.add(new Validation.Annotation(FAILURE_ANNOTATION, auditAnnotation(failure)));
      }
      Finding.Action unlessDenied =
          actions.contains(ValidatingBinding.WARN) ? Finding.Action.WARN : Finding.Action.AUDIT;
      findings.add(
          finding(
              actions.contains(ValidatingBinding.DENY) ? Finding.Action.DENY : unlessDenied,
              failure));
    }
    return findings;
  }

  private Finding finding(Finding.Action action, ValidationFailure failure) {
    String who =
        ValidatingDefinition.KIND
            + " '"
            + policy.name()
            + "' with binding '"
            + binding.spec().name()
            + "'";
    String warning = "Validation failed for " + who + ": " + failure.message();
    String message =
        action == Finding.Action.DENY ? who + " denied request: " + failure.message() : warning;
    return new Finding(
        action, failure.status(), failure.violation(), message, warning, failure.location());
  }

  private MapValue auditAnnotation(ValidationFailure failure) {
    return MapValue.builder()
        .put("message", failure.message())
        .put("policy", policy.name())
        .put("binding", binding.spec().name())
        .put("expressionIndex", failure.index())
        .put("validationActions", ListValue.ofStrings(binding.actions()))
        .build();
  }
}
