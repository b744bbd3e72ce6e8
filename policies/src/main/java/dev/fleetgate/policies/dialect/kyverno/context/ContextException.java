package dev.fleetgate.policies.dialect.kyverno.context;

/**
 * A read has no result, which is an error of the policy. A fact that is unavailable is never
 * reported in this way.
 */
public final class ContextException extends RuntimeException {
  private final boolean absent;

  private ContextException(String message, boolean absent) {
    super(message, null, false, false);
    this.absent = absent;
  }

  /** The cluster has no such thing, or none can exist. */
  static ContextException absent(String message) {
    return new ContextException(message, true);
  }

  static ContextException invalid(String message) {
    return new ContextException(message, false);
  }

  /** Whether a {@code default} covers it. */
  boolean isAbsent() {
    return absent;
  }
}
