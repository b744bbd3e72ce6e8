package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.condition.ConditionResult;
import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/** A {@code deny}. Without conditions, it denies every request. */
record DenyCheck(Conditions conditions, RuleMessage message, VariableReads reads, Location location)
    implements RuleCheck {
  static DenyCheck read(Field deny, RuleMessage message, RuleSource source) {
    Field conditions = deny.keys("conditions").get("conditions");
    return new DenyCheck(
        source.conditions(conditions),
        message,
        source.template(conditions).reads(),
        deny.location());
  }

  @Override
  public RuleResult run(LinkedRule rule, RuleVariables variables, @Nullable Value element) {
    ConditionResult denied;
    try {
      denied = conditions.evaluate(variables);
    } catch (VariableException error) {
      return RuleResult.error("failed to check deny conditions", error).at(location);
    }
    return denied.holds()
        ? RuleResult.fail(message.ofDenial(denied.message(), variables)).at(location)
        : RuleResult.PASS;
  }
}
