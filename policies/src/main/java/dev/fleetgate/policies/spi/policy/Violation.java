package dev.fleetgate.policies.spi.policy;

/**
 * What a check says, before its dialect words it as a finding.
 *
 * @param error the check could not be evaluated
 * @param fixed the text is written out in the policy, so it quotes nothing that the policy read
 */
public record Violation(String text, boolean error, boolean fixed) {
  /** With a text that may quote what the policy read. */
  public Violation(String text, boolean error) {
    this(text, error, false);
  }
}
