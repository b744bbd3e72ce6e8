package dev.fleetgate.policies.dialect.shared;

import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.policy.Violation;

/**
 * A check that did not pass.
 *
 * @param index its place among the policy's validations
 * @param fixed the message is written out in the policy
 */
public record ValidationFailure(
    Cause cause, int index, String message, Status status, Location location, boolean fixed) {
  public enum Cause {
    /** The expression was false. */
    VIOLATION,
    /** Follows the {@code failurePolicy}, and then the binding's actions. */
    EVALUATION_ERROR,
    /** Follows the {@code failurePolicy}, and then denies whatever the binding's actions are. */
    CONFIGURATION_ERROR
  }

  public Violation violation() {
    return new Violation(message, cause != Cause.VIOLATION, fixed);
  }

  static ValidationFailure error(int index, String message, Location location) {
    return new ValidationFailure(
        Cause.EVALUATION_ERROR, index, message, Status.INVALID, location, false);
  }

  public static ValidationFailure misconfiguration(String message, Location location) {
    return new ValidationFailure(
        Cause.CONFIGURATION_ERROR, 0, message, Status.INVALID, location, false);
  }
}
