package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.kubernetes.Status;
import java.util.List;
import java.util.Map;

/**
 * The answer to a request, and how it came about.
 *
 * @param verdict what the policies call for; under {@code observed} it is recorded but not sent
 * @param message one line for each reason to deny
 * @param results of the policies that had something to say, or could not tell
 */
public record Decision(
    Verdict verdict,
    boolean observed,
    Status status,
    String message,
    List<String> warnings,
    Map<String, String> auditAnnotations,
    List<PolicyResult> results)
    implements Outcome {

  public enum Verdict {
    ALLOWED,
    DENIED,
    UNKNOWN_NAMESPACE,
    UNAVAILABLE
  }

  public boolean allowed() {
    return verdict == Verdict.ALLOWED || observed;
  }
}
