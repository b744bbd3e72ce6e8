package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import org.jspecify.annotations.Nullable;

/** The body of a validate rule, or of a {@code foreach} in one. */
interface RuleCheck {
  /**
   * Checks the request, or one element of it.
   *
   * @param element what a pattern is matched with in place of the request's object; null if no
   *     enclosing {@code foreach} is scoped to its element
   */
  RuleResult run(LinkedRule rule, RuleVariables variables, @Nullable Value element);

  /** The check for the old object of an UPDATE whose new object, in {@code variables}, failed. */
  default RuleCheck forOldObject(RuleVariables variables) {
    return this;
  }

  VariableReads reads();

  default RuleCheck link(LinkContext context) {
    return this;
  }

  /** Complete only once it is linked. */
  default Requirements requirements() {
    return Requirements.NONE;
  }

  /** True if it can neither fail nor err on a DELETE. */
  default boolean ignoresDeletion() {
    return false;
  }
}
