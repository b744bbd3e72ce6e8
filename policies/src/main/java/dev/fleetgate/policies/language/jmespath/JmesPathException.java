package dev.fleetgate.policies.language.jmespath;

/** An expression cannot be parsed or evaluated. Its message quotes no value that was read. */
public final class JmesPathException extends RuntimeException {
  /** What went wrong, as far as callers treat the causes differently. */
  public enum Reason {
    INVALID,
    MISSING_KEY,
    /** No part of an expression, and no default, may turn this into a value. */
    LIMIT
  }

  private final Reason reason;

  JmesPathException(String message) {
    this(Reason.INVALID, message);
  }

  JmesPathException(Reason reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  static JmesPathException syntax(String what, int offset) {
    return new JmesPathException("SyntaxError: " + what + " at character " + (offset + 1));
  }

  static JmesPathException limit(String message) {
    return new JmesPathException(Reason.LIMIT, message);
  }

  public Reason reason() {
    return reason;
  }
}
