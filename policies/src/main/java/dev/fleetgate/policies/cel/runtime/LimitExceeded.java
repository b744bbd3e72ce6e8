package dev.fleetgate.policies.cel.runtime;

/** Ends the whole expression. Unlike an {@link ErrorValue}, no operator can absorb it. */
public final class LimitExceeded extends RuntimeException {
  private final String reason;

  public LimitExceeded(String limit) {
    this("", "operation cancelled: " + limit);
  }

  private LimitExceeded(String prefix, String cause) {
    super(prefix + cause, null, false, false);
    this.reason = prefix + cause;
  }

  public LimitExceeded prefixed(String prefix) {
    return new LimitExceeded(prefix, reason);
  }

  public String reason() {
    return reason;
  }
}
