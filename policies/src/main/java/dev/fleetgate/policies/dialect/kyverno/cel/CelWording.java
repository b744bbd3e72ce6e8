package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.stream.Collectors;

/** The texts with which Kyverno's webhook answers for its CEL policies. */
final class CelWording {
  static final DenialFormat JOINED =
      (request, denials) ->
          denials.stream()
              .map(denial -> denial.finding().message())
              .collect(Collectors.joining("; "));

  /** Kyverno gives neither a code nor a reason, and the API server then answers with this. */
  private static final Status STATUS = new Status(400, "");

  private CelWording() {}

  static Finding finding(
      CelPolicyHead policy, Finding.Action action, Violation violation, Location check) {
    String text =
        "Policy "
            + policy.identity().name()
            + (violation.error() ? " error: " : " failed: ")
            + violation.text();
    return new Finding(action, STATUS, violation, text, text, check);
  }
}
