package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.match.RuleMatch;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.util.EnumSet;
import java.util.Set;

/**
 * What validate and mutate rules have in common.
 *
 * @param id its name as a policy of the engine
 * @param operations those for which it can have an effect
 */
record RuleHead(
    PolicyOptions policy,
    String name,
    String id,
    Location location,
    RuleMatch match,
    RuleContext context,
    Conditions preconditions,
    Set<Operation> operations,
    VariableReads reads) {
  /** A rule name is a label value. */
  static final int MAX_NAME_LENGTH = 63;

  /**
   * @param defaults the operations of a filter that names none
   */
  static RuleHead read(
      Field rule, RuleSource source, PolicyOptions policy, Set<Operation> defaults) {
    RuleContext context = RuleContext.read(rule.get("context"), source);
    Conditions preconditions = source.conditions(rule.get("preconditions"));
    return new RuleHead(
        policy,
        source.rule(),
        policy.key() + "/" + source.rule(),
        rule.location(),
        RuleMatch.ofRule(rule, defaults).inNamespace(policy.namespace()),
        context,
        preconditions,
        OperationGuard.operationsOf(rule.get("preconditions")),
        preconditions.reads().plus(context.reads()));
  }

  RuleHead withId(String other) {
    return new RuleHead(
        policy, name, other, location, match, context, preconditions, operations, reads);
  }

  RuleHead without(Operation operation) {
    Set<Operation> others = EnumSet.complementOf(EnumSet.of(operation));
    others.retainAll(operations);
    return new RuleHead(policy, name, id, location, match, context, preconditions, others, reads);
  }

  LinkedRule link(LinkContext linkContext) {
    return new LinkedRule(this, linkContext);
  }
}
