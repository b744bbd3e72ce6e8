package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.source.Location;
import java.util.List;

/** The half of a policy that says which one it is, and to which requests it applies. */
public interface PolicyMatch {
  /** Unique within a policy set. */
  String name();

  /**
   * The names of rules that it must run together, and whose exemptions it therefore applies itself.
   * An exemption may give them without a warning.
   */
  default List<String> ruleNames() {
    return List.of();
  }

  /**
   * Whether the engine evaluates it for such a request. A request outside its match rules arrives
   * only if another policy asks for it, and must not get a verdict by that chance.
   */
  default boolean evaluates(Target target) {
    return mayApplyTo(target) && matchRules().stream().anyMatch(rule -> rule.covers(target));
  }

  /** False if it can never apply to such a request, even one within its match rules. */
  boolean mayApplyTo(Target target);

  /** The rule that excludes a target for which {@link #mayApplyTo} is false. */
  String mismatchReason(Target target);

  /** Where it is written. */
  Location location();

  /**
   * The requests that it is written for, as narrowly as can be told without one. They are
   * registered, and it evaluates no others. A wildcard here can include the few types that a
   * dialect never evaluates.
   */
  List<MatchRule> matchRules();

  /** False if the name alone tells that it never applies in that namespace, or to it. */
  default boolean mayApplyIn(String namespace) {
    return true;
  }

  /** For a policy whose matching half is another object, which it may share with others. */
  interface Delegating extends PolicyMatch {
    PolicyMatch match();

    @Override
    default String name() {
      return match().name();
    }

    @Override
    default Location location() {
      return match().location();
    }

    @Override
    default List<MatchRule> matchRules() {
      return match().matchRules();
    }

    @Override
    default boolean mayApplyTo(Target target) {
      return match().mayApplyTo(target);
    }

    @Override
    default String mismatchReason(Target target) {
      return match().mismatchReason(target);
    }

    @Override
    default boolean mayApplyIn(String namespace) {
      return match().mayApplyIn(namespace);
    }
  }
}
