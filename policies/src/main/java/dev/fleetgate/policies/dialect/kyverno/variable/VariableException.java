package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.language.jmespath.JmesPathException;

/** A template, a query or a context entry cannot be evaluated, which is an error of its rule. */
public final class VariableException extends RuntimeException {
  private final JmesPathException.Reason reason;

  public VariableException(String message) {
    this(message, JmesPathException.Reason.INVALID);
  }

  private VariableException(String message, JmesPathException.Reason reason) {
    super(message, null, false, false);
    this.reason = reason;
  }

  static VariableException of(String prefix, JmesPathException cause) {
    return new VariableException(prefix + cause.getMessage(), cause.reason());
  }

  static VariableException limit(String message) {
    return new VariableException(message, JmesPathException.Reason.LIMIT);
  }

  /** The same failure, with words before its message. */
  public VariableException after(String prefix) {
    return new VariableException(prefix + getMessage(), reason);
  }

  /**
   * True if Fleetgate stopped where Kyverno would have gone on. Nothing may forgive that: an object
   * could then skip a check by being large.
   */
  public boolean isLimit() {
    return reason == JmesPathException.Reason.LIMIT;
  }
}
