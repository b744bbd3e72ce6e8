package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import java.util.List;
import java.util.stream.Collectors;

/** Words a request's denials together, for all the policies whose formats are equal. */
@FunctionalInterface
public interface DenialFormat {
  /** Each finding's message on a line of its own. */
  DenialFormat LINES =
      (request, denials) ->
          denials.stream()
              .map(denial -> denial.finding().message())
              .collect(Collectors.joining("\n"));

  record Denial(Policy policy, Finding finding) {}

  /** There is at least one denial. It pays no steps, so its time must be linear in their texts. */
  String message(AdmissionRequest request, List<Denial> denials);

  /** True if one of its denials keeps the warnings of its policies from being sent. */
  default boolean hidesWarnings() {
    return false;
  }
}
