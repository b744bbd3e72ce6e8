package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one rule says of a request.
 *
 * @param outcome null if the rule does not match
 * @param message Kyverno's text for a failure or an error. That of a skip is for explanations, and
 *     quotes nothing from the request.
 * @param check null if no narrower place than the rule is known
 * @param overLimit the error is a limit on work or memory, which no loop may pass over
 * @param violation null unless the check itself tells whether its text is an error, or fixed
 */
record RuleResult(
    @Nullable RuleOutcome outcome,
    String message,
    @Nullable Location check,
    List<Validation.Annotation> annotations,
    boolean overLimit,
    @Nullable Violation violation) {
  RuleResult(
      @Nullable RuleOutcome outcome,
      String message,
      @Nullable Location check,
      List<Validation.Annotation> annotations,
      boolean overLimit) {
    this(outcome, message, check, annotations, overLimit, null);
  }

  static final RuleResult NONE = of(null, "");
  static final RuleResult PASS = of(RuleOutcome.PASS, "");

  private static RuleResult of(@Nullable RuleOutcome outcome, String message) {
    return new RuleResult(outcome, message, null, List.of(), false);
  }

  static RuleResult fail(String message) {
    return of(RuleOutcome.FAIL, message);
  }

  static RuleResult skip(String why) {
    return of(RuleOutcome.SKIP, why);
  }

  static RuleResult error(String message) {
    return of(RuleOutcome.ERROR, message);
  }

  static RuleResult error(String what, VariableException cause) {
    String message = what + ": " + cause.getMessage();
    return new RuleResult(RuleOutcome.ERROR, message, null, List.of(), cause.isLimit());
  }

  RuleResult at(Location location) {
    return new RuleResult(outcome, message, location, annotations, overLimit);
  }

  RuleResult prefixed(String prefix) {
    return new RuleResult(outcome, prefix + message, check, annotations, overLimit);
  }

  /** With this text, which is the message or the start of it. */
  Violation asViolation(String text) {
    return violation == null
        ? new Violation(text, !failed())
        : new Violation(text, violation.error(), violation.fixed());
  }

  boolean failed() {
    return outcome == RuleOutcome.FAIL;
  }

  boolean objects() {
    return outcome == RuleOutcome.FAIL || outcome == RuleOutcome.ERROR;
  }

  /** Whether it keeps later rules from running under {@code applyRules: One}. */
  boolean applied() {
    return outcome == RuleOutcome.PASS || outcome == RuleOutcome.FAIL;
  }
}
