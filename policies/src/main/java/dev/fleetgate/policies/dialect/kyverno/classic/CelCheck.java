package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.cel.CelRule;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import org.jspecify.annotations.Nullable;

/** A {@code validate.cel}, with its {@code celPreconditions}. */
record CelCheck(CelRule cel) implements RuleCheck {
  @Override
  public RuleResult run(LinkedRule rule, RuleVariables variables, @Nullable Value element) {
    CelRule.Result result = cel.validate(variables.evaluation());
    return new RuleResult(
        RuleOutcome.valueOf(result.outcome().name()),
        result.violation().text(),
        result.location(),
        result.annotations(),
        false,
        result.violation());
  }

  @Override
  public RuleCheck link(LinkContext context) {
    return new CelCheck(cel.link(context));
  }

  @Override
  public VariableReads reads() {
    return VariableReads.NONE;
  }

  @Override
  public Requirements requirements() {
    return cel.requirements();
  }
}
