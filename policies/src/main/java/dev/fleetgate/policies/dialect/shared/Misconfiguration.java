package dev.fleetgate.policies.dialect.shared;

import static java.util.Objects.requireNonNull;

/**
 * A binding cannot be applied to a request. The policy's {@code failurePolicy} decides the outcome.
 */
public final class Misconfiguration extends Exception {
  Misconfiguration(String cause) {
    super("failed to configure binding: " + cause, null, false, false);
  }

  public String describe() {
    return requireNonNull(getMessage());
  }
}
