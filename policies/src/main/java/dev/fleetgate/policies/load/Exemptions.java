package dev.fleetgate.policies.load;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.engine.ScopedPolicy.ScopedExemption;
import dev.fleetgate.policies.load.Linker.ScopedSet;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.exemption.ExemptionCondition;
import dev.fleetgate.policies.spi.exemption.NameIndex;
import dev.fleetgate.policies.spi.exemption.Patterns;
import dev.fleetgate.policies.spi.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Attaches to each policy the exemptions that can apply to it, and warns of exemptions that name no
 * policy, have expired or soon will.
 */
final class Exemptions {
  private static final Duration EXPIRY_NOTICE = Duration.ofDays(14);

  /**
   * For each set with exemptions, the names of the policies that they can exempt in any cluster.
   */
  private final IdentityHashMap<PolicySet, Set<String>> exemptable = new IdentityHashMap<>();

  /** The rules that run together, which only their own dialect's exemptions can lift one by one. */
  private final Set<String> joinedRules = new HashSet<>();

  void noteExemptable(List<ScopedPolicy<Policy>> policies, List<ScopedSet> uses) {
    for (ScopedSet use : uses) {
      if (!exemptionsOf(use.set()).isEmpty()) {
        Set<String> names = exemptable.computeIfAbsent(use.set(), unused -> new HashSet<>());
        policies.stream()
            .filter(scoped -> use.scope().canExempt(scoped.scope()))
            .forEach(
                scoped -> {
                  names.addAll(Exemption.namesOf(scoped.policy()));
                  names.addAll(scoped.policy().ruleNames());
                  joinedRules.addAll(scoped.policy().ruleNames());
                });
      }
    }
  }

  /** {@code policies} are those of one cluster's sets, before exemptions are attached. */
  static PolicyIndex attach(List<ScopedPolicy<Policy>> policies, List<ScopedSet> uses) {
    List<ScopedExemption> all = new ArrayList<>();
    for (ScopedSet use : uses) {
      exemptionsOf(use.set())
          .forEach(exemption -> all.add(new ScopedExemption(exemption, use.scope())));
    }
    // Those that need no fact are tried first.
    all.sort(Comparator.comparing(each -> !each.exemption().scope().namespaceSelector().isEmpty()));
    return new PolicyIndex(all.isEmpty() ? policies : withExemptions(policies, all), all);
  }

  private static List<Exemption> exemptionsOf(PolicySet set) {
    return set.parts().stream()
        .map(PolicySet.Entry::content)
        .filter(Exemption.class::isInstance)
        .map(Exemption.class::cast)
        .toList();
  }

  /** Policies with the same exemptions share one list, since many exemptions name them all. */
  private static List<ScopedPolicy<Policy>> withExemptions(
      List<ScopedPolicy<Policy>> policies, List<ScopedExemption> all) {
    Map<String, BitSet> byName = exemptionsByName(policies, all);
    Map<String, BitSet> bySet = new HashMap<>();
    Map<BitSet, List<ScopedExemption>> lists = new HashMap<>();
    List<ScopedPolicy<Policy>> result = new ArrayList<>();
    for (ScopedPolicy<Policy> scoped : policies) {
      BitSet applicable = new BitSet();
      Exemption.namesOf(scoped.policy())
          .forEach(name -> applicable.or(requireNonNull(byName.get(name))));
      applicable.and(
          bySet.computeIfAbsent(
              scoped.scope().set(), unused -> exemptionsFor(all, scoped.scope())));
      for (int i = applicable.nextSetBit(0); i >= 0; i = applicable.nextSetBit(i + 1)) {
        applicable.set(i, all.get(i).exemption().condition().canLift(scoped.policy()));
      }
      List<ScopedPolicy.ScopedExemption> list =
          lists.computeIfAbsent(applicable, bits -> bits.stream().mapToObj(all::get).toList());
      result.add(new ScopedPolicy<>(scoped.policy(), scoped.scope(), list));
    }
    return result;
  }

  /** For each name of a policy, the positions in {@code all} of the exemptions that match it. */
  private static Map<String, BitSet> exemptionsByName(
      List<ScopedPolicy<Policy>> policies, List<ScopedExemption> all) {
    Map<String, BitSet> byName = new HashMap<>();
    policies.forEach(
        scoped ->
            Exemption.namesOf(scoped.policy()).forEach(name -> byName.put(name, new BitSet())));
    Map<Patterns.Glob, BitSet> byGlob = new HashMap<>();
    for (int i = 0; i < all.size(); i++) {
      for (Patterns.Glob glob : all.get(i).exemption().policies().globs()) {
        byGlob.computeIfAbsent(glob, unused -> new BitSet()).set(i);
      }
    }
    NameIndex names = new NameIndex(byName.keySet());
    byGlob.forEach(
        (glob, positions) ->
            names.matching(glob).forEach(name -> requireNonNull(byName.get(name)).or(positions)));
    return byName;
  }

  private static BitSet exemptionsFor(List<ScopedExemption> all, PolicySetScope scope) {
    BitSet positions = new BitSet();
    for (int i = 0; i < all.size(); i++) {
      positions.set(i, all.get(i).scope().canExempt(scope));
    }
    return positions;
  }

  void warn(Instant now, Problems problems) {
    exemptable.forEach(
        (set, policyNames) -> {
          NameIndex names = new NameIndex(policyNames);
          exemptionsOf(set).forEach(exemption -> warn(exemption, names, now, problems));
        });
  }

  private void warn(Exemption exemption, NameIndex names, Instant now, Problems problems) {
    String subject = "exemption \"" + exemption.name() + "\" ";
    Instant expires = exemption.expires();
    if (expires != null && expires.isBefore(now.plus(EXPIRY_NOTICE))) {
      problems.warn(
          exemption.location(),
          subject + (now.isBefore(expires) ? "expires soon, at " : "expired at ") + expires);
    }
    exemption
        .caveat()
        .apply(exemption.policies().globs().stream().flatMap(glob -> names.matching(glob).stream()))
        .ifPresent(caveat -> problems.warn(exemption.location(), caveat));
    for (Patterns.Glob glob : exemption.policies().globs()) {
      if (names.matching(glob).isEmpty()) {
        String unknown = "names \"" + glob.text() + "\", which is no policy that it may lift";
        problems.warn(exemption.location(), subject + unknown + names.suggestionFor(glob));
      } else if (exemption.condition().equals(ExemptionCondition.NONE)
          && joinedRules.containsAll(names.matching(glob))) {
        problems.warn(
            exemption.location(),
            subject
                + "names \""
                + glob.text()
                + "\", which runs only together with its policy's other rules; name the policy, or write a PolicyException");
      }
    }
  }
}
