package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.kubernetes.Operation;
import dev.fleetgate.policies.policy.Evaluation;
import dev.fleetgate.policies.policy.Finding;
import dev.fleetgate.policies.policy.Validation;
import dev.fleetgate.policies.policy.Validator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns the denials of an UPDATE into warnings where the old object had the same finding. */
final class OldViolations {
  private OldViolations() {}

  static Validation waive(Validator validator, Evaluation evaluation, Validation validation) {
    AdmissionRequest request = evaluation.request();
    if (request.target().operation() != Operation.UPDATE
        || request.oldObject().isNull()
        || validation.findings().stream().noneMatch(OldViolations::denies)) {
      return validation;
    }
    // Some policies pass an update that changes nothing, and others do not match a creation.
    Map<String, Integer> old =
        denials(validator, evaluation, request.withObject(request.oldObject()));
    denials(validator, evaluation, request.asCreationOfOld())
        .forEach((message, count) -> old.merge(message, count, Math::max));
    List<Finding> findings = new ArrayList<>();
    for (Finding finding : validation.findings()) {
      boolean waived = denies(finding) && old.merge(finding.message(), -1, Integer::sum) >= 0;
      findings.add(
          waived
              ? finding.asWarning(" (allowed, since the object already had this violation)")
              : finding);
    }
    return new Validation(findings, validation.annotations());
  }

  /** Counted, so that a second offender does not pass for the first. */
  private static Map<String, Integer> denials(
      Validator validator, Evaluation evaluation, AdmissionRequest request) {
    Map<String, Integer> counts = new HashMap<>();
    if (validator.mayApplyTo(request.target())) {
      validator.validate(evaluation.with(request)).findings().stream()
          .filter(OldViolations::denies)
          .forEach(finding -> counts.merge(finding.message(), 1, Integer::sum));
    }
    return counts;
  }

  private static boolean denies(Finding finding) {
    return finding.action() == Finding.Action.DENY;
  }
}
