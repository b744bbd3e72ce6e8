package dev.fleetgate.gateway.register;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Maps;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.Placed;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.kubernetes.ApiResource;
import dev.fleetgate.policies.kubernetes.ObjectType;
import dev.fleetgate.policies.kubernetes.Target;
import dev.fleetgate.policies.match.Reach;
import dev.fleetgate.policies.policy.Policy;
import dev.fleetgate.policies.policy.Validator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The requests that a cluster's policies need on one route.
 *
 * @param binding those that a policy can deny or change
 * @param advisory those that policies only warn of or record
 */
record Demand(Rules binding, Rules advisory) {
  /** Clusters with the same policy sets share an index. */
  private static final LoadingCache<PolicyIndex, Map<Hook, Demand>> KNOWN =
      CacheBuilder.newBuilder()
          .weakKeys()
          .build(
              CacheLoader.from(
                  index -> Maps.toMap(List.of(Hook.values()), hook -> compute(index, hook))));

  static Demand of(PolicyIndex policies, Hook hook) {
    return requireNonNull(KNOWN.getUnchecked(policies).get(hook));
  }

  private static Demand compute(PolicyIndex policies, Hook hook) {
    List<Rule> binding = new ArrayList<>();
    List<Rule> advisory = new ArrayList<>();
    for (Placed<Policy> placed : policies.all().stream().filter(hook::runs).toList()) {
      for (Reach reach : placed.policy().reach()) {
        Rule.of(placed, reach)
            .forEach(rule -> (binds(placed, reach, rule) ? binding : advisory).add(rule));
      }
    }
    Rules first = new Rules(binding.stream());
    return new Demand(first, new Rules(advisory.stream().filter(rule -> !first.covers(rule))));
  }

  private static boolean binds(Placed<Policy> placed, Reach reach, Rule rule) {
    if (placed.placement().mode() != Mode.ENFORCE) {
      return false;
    }
    ApiResource resource = new ApiResource(rule.group(), rule.version(), rule.path().resource());
    return !(placed.policy() instanceof Validator validator)
        || reach.kinds().stream()
            .map(kind -> ObjectType.of(rule.group(), rule.version(), kind))
            .map(
                type ->
                    new Target(
                        rule.operation(), type, resource, resource, rule.path().subResource()))
            .anyMatch(validator::canDeny);
  }

  Rules all() {
    return new Rules(Stream.concat(binding.stream(), advisory.stream()));
  }
}
