package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.kubernetes.ObjectType;
import dev.fleetgate.policies.kubernetes.Target;
import dev.fleetgate.policies.policy.Policy;
import dev.fleetgate.policies.policy.Validator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** A cluster's policies in their order, found by what a request is aimed at. Safe on any thread. */
public final class PolicyIndex {
  private static final int MAX_TARGETS = 4096;

  private final List<Placed<Policy>> policies;
  private final Map<Target, List<Placed<Validator>>> byTarget = new ConcurrentHashMap<>();

  public PolicyIndex(List<Placed<Policy>> policies) {
    this.policies = List.copyOf(policies);
  }

  public int size() {
    return policies.size();
  }

  public Set<ObjectType> reads() {
    return policies.stream()
        .flatMap(placed -> placed.policy().reads().stream())
        .collect(Collectors.toSet());
  }

  List<Placed<Validator>> validators(Target target) {
    List<Placed<Validator>> known = byTarget.get(target);
    if (known != null) {
      return known;
    }
    List<Placed<Validator>> found = new ArrayList<>();
    for (Placed<Policy> placed : policies) {
      if (placed.policy() instanceof Validator validator && validator.mayApplyTo(target)) {
        found.add(new Placed<>(validator, placed.placement()));
      }
    }
    if (byTarget.size() >= MAX_TARGETS) {
      byTarget.clear();
    }
    byTarget.put(target, found);
    return found;
  }
}
