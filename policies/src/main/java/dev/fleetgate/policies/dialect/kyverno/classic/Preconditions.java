package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import java.util.function.Function;

/** Runs the body of a rule, or of a {@code foreach}, behind its preconditions. */
final class Preconditions {
  private static final RuleResult NOT_MET = RuleResult.skip("its preconditions do not hold");

  private Preconditions() {}

  static RuleResult guard(
      Conditions preconditions, RuleVariables variables, Function<RuleVariables, RuleResult> body) {
    try {
      if (!preconditions.evaluate(variables).holds()) {
        return NOT_MET;
      }
    } catch (VariableException error) {
      return RuleResult.error("failed to evaluate preconditions", error);
    }
    return body.apply(variables);
  }
}
