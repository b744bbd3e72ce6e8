package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.patch.Diff;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns the denials of an UPDATE into warnings where the old object had the same finding. */
final class OldViolations {
  /** Without the dialect's wording around it, which can name an owner that the update changes. */
  private record Identity(Violation violation, Location check) {
    static Identity of(Finding finding) {
      return new Identity(finding.violation(), finding.check());
    }
  }

  private OldViolations() {}

  static Validation waive(Validator validator, Evaluation evaluation, Validation validation) {
    AdmissionRequest request = evaluation.request();
    if (request.target().operation() != Operation.UPDATE
        || request.oldObject().isNull()
        || validator.judgesOnlyChanges()
        || validation.findings().stream().noneMatch(OldViolations::denies)) {
      return validation;
    }
    // Some policies pass an update that changes nothing, and others do not match a creation.
    Map<Identity, Integer> old =
        denials(validator, evaluation, request.withObject(request.oldObject()));
    denials(validator, evaluation, request.asCreationOfOld())
        .forEach((identity, count) -> old.merge(identity, count, Math::max));
    // An error hides whatever else is wrong, so it passes only an update that cannot add to that.
    if (old.keySet().stream().anyMatch(identity -> identity.violation.error())
        && !changesOnlyMetadata(evaluation)) {
      old.keySet().removeIf(identity -> identity.violation.error());
    }
    List<Finding> findings = new ArrayList<>();
    for (Finding finding : validation.findings()) {
      boolean waived = denies(finding) && old.merge(Identity.of(finding), -1, Integer::sum) >= 0;
      findings.add(
          waived
              ? finding.asWarning(" (allowed, since the object already had this violation)")
              : finding);
    }
    return new Validation(findings, validation.annotations());
  }

  private static boolean changesOnlyMetadata(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    return Diff.between(request.oldObject(), request.object(), evaluation.steps()).items().stream()
        .allMatch(change -> (change.at("path").text() + "/").startsWith("/metadata/"));
  }

  /** Counted, so that a second offender does not pass for the first. */
  private static Map<Identity, Integer> denials(
      Validator validator, Evaluation evaluation, AdmissionRequest request) {
    Map<Identity, Integer> counts = new HashMap<>();
    if (validator.mayApplyTo(request.target())) {
      validator.validate(evaluation.with(request)).findings().stream()
          .filter(OldViolations::denies)
          .forEach(finding -> counts.merge(Identity.of(finding), 1, Integer::sum));
    }
    return counts;
  }

  private static boolean denies(Finding finding) {
    return finding.action() == Finding.Action.DENY;
  }
}
