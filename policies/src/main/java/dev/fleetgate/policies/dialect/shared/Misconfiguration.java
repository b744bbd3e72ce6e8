package dev.fleetgate.policies.dialect.shared;

import static java.util.Objects.requireNonNull;

/**
 * A binding cannot be applied to a request. The policy's {@code failurePolicy} decides the outcome.
 */
public final class Misconfiguration extends Exception {
  Misconfiguration(String cause) {
    super(cause, null, false, false);
  }

  /** In the API server's words. */
  public String describe() {
    return "failed to configure binding: " + reason();
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
