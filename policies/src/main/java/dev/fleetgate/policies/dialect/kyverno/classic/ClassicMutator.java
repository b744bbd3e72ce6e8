package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A mutate rule as a policy of the engine, or several that must run together. */
sealed interface ClassicMutator extends Mutator {
  MutateRules rules();

  /**
   * One part for each of a policy's rules, unless one rule can decide whether another's change
   * counts. That is so under {@code applyRules: One}, and for an error that is ignored.
   */
  static List<PolicyPart> partsOf(List<ClassicRule<MutateBody>> rules) {
    if (rules.isEmpty()) {
      return List.of();
    }
    PolicyOptions policy = rules.get(0).head().policy();
    if ((policy.applyOne() || !policy.failsClosed()) && overlap(rules)) {
      return List.of(
          (PolicyPart.Standalone)
              context -> {
                MutateRules linked = new MutateRules(rules, context);
                return Optional.of(new OfPolicy(policy, linked, linked.heads()));
              });
    }
    List<PolicyPart> parts = new ArrayList<>();
    for (ClassicRule<MutateBody> rule : rules) {
      parts.add(
          (PolicyPart.Standalone)
              context -> {
                MutateRules linked = new MutateRules(List.of(rule), context);
                return Optional.of(new OfRule(linked, linked.heads().get(0)));
              });
    }
    return parts;
  }

  /** Whether two of the rules can match one request. */
  private static boolean overlap(List<ClassicRule<MutateBody>> rules) {
    Set<MatchRule> earlier = new HashSet<>();
    for (ClassicRule<MutateBody> rule : rules) {
      List<MatchRule> own = rule.head().match().matchRules();
      if (own.stream()
          .anyMatch(one -> earlier.stream().anyMatch(other -> !one.intersect(other).isEmpty()))) {
        return true;
      }
      earlier.addAll(own);
    }
    return false;
  }

  @Override
  default Mutation mutate(Evaluation evaluation, MapValue object) {
    return rules().mutate(evaluation, object);
  }

  @Override
  default List<String> shortNames() {
    return rules().heads().get(0).head().policy().shortNames();
  }

  @Override
  default Requirements requirements() {
    return rules().requirements();
  }

  @Override
  default FieldMask computedFields() {
    return rules().computedFields();
  }

  /** Kyverno registers its webhook for these rules with {@code IfNeeded}. */
  @Override
  default boolean wantsReinvocation() {
    return true;
  }

  @Override
  default DenialFormat denialFormat() {
    return MutateRules.DENIALS;
  }

  /** One rule. */
  record OfRule(MutateRules rules, LinkedRule match)
      implements ClassicMutator, PolicyMatch.Delegating {}

  /** All mutate rules of a policy. */
  record OfPolicy(PolicyOptions policy, MutateRules rules, List<LinkedRule> heads)
      implements ClassicMutator {
    /** An exemption that names all of the policy's rules by a wildcard matches this too. */
    @Override
    public String name() {
      return policy.key() + "/*";
    }

    @Override
    public List<String> ruleNames() {
      return heads.stream().map(LinkedRule::name).toList();
    }

    @Override
    public Location location() {
      return policy.location();
    }

    @Override
    public List<MatchRule> matchRules() {
      return heads.stream().flatMap(rule -> rule.matchRules().stream()).distinct().toList();
    }

    @Override
    public boolean mayApplyTo(Target target) {
      return heads.stream().anyMatch(rule -> rule.mayApplyTo(target));
    }

    @Override
    public String mismatchReason(Target target) {
      return heads.get(0).mismatchReason(target);
    }

    @Override
    public boolean mayApplyIn(String namespace) {
      return heads.stream().anyMatch(rule -> rule.mayApplyIn(namespace));
    }
  }
}
