package dev.fleetgate.policies.dialect.kyverno.podsecurity;

/**
 * What a {@code podSecurity} rule says of an object.
 *
 * @param message Kyverno's whole message for a failure or an error, and otherwise empty
 */
public record PodSecurityResult(Outcome outcome, String message) {
  static final PodSecurityResult PASSED = new PodSecurityResult(Outcome.PASS, "");
  static final PodSecurityResult EXCEPTED = new PodSecurityResult(Outcome.EXCEPTED, "");

  /** How the rule ended. */
  public enum Outcome {
    PASS,
    FAIL,
    /** The object fails the rule, but exceptions excuse every field. */
    EXCEPTED,
    /** The object is neither a Pod nor one of the controllers that Kyverno knows. */
    ERROR
  }
}
