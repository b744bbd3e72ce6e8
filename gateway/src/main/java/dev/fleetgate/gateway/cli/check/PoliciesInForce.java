package dev.fleetgate.gateway.cli.check;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.load.Dialects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Counts the policies that act on requests. One that several clusters share counts once. */
public final class PoliciesInForce {
  private record Counted(String dialect, String set, String name) {}

  private record Use(PolicyIndex policies, boolean observed) {}

  /** Whether each policy can deny or change a request. */
  private final Map<Counted, Boolean> enforcing = new HashMap<>();

  private final Set<Use> seen = new HashSet<>();
  private final List<String> clustersWithoutPolicies = new ArrayList<>();
  private boolean anyCluster = true;

  private PoliciesInForce() {}

  public static PoliciesInForce of(PolicyIndex policies) {
    PoliciesInForce count = new PoliciesInForce();
    count.add(policies, false);
    return count;
  }

  /** With cluster sources, each set counts for a cluster that it would select. */
  public static PoliciesInForce of(CompiledConfig compiled) {
    PoliciesInForce count = new PoliciesInForce();
    Function<Value, Optional<PolicyIndex>> policiesFor =
        labels -> compiled.linker().policiesOf("", labels, new Problems());
    for (ClusterConfig cluster : compiled.config().clusters()) {
      Optional<PolicyIndex> policies = policiesFor.apply(cluster.labels());
      policies.ifPresent(index -> count.add(index, cluster.observe()));
      if (policies.filter(index -> index.size() > 0).isEmpty()) {
        count.clustersWithoutPolicies.add(cluster.name());
      }
    }
    if (!compiled.config().clusterSources().isEmpty()) {
      for (PolicySetConfig set : compiled.config().policySets()) {
        policiesFor
            .apply(labelsMatching(set.clusterSelector()))
            .ifPresent(index -> count.add(index, false));
      }
    }
    count.anyCluster = !count.seen.isEmpty();
    return count;
  }

  private static MapValue labelsMatching(LabelSelector selector) {
    MapValue.Builder labels = MapValue.builder();
    for (LabelSelector.Requirement requirement : selector.requirements()) {
      if (requirement.operator() == LabelSelector.Operator.IN) {
        labels.put(requirement.key(), requirement.values().stream().findFirst().orElse(""));
      } else if (requirement.operator() == LabelSelector.Operator.EXISTS) {
        labels.put(requirement.key(), labels.build().at(requirement.key()).text());
      }
    }
    return labels.build();
  }

  private void add(PolicyIndex policies, boolean observed) {
    if (seen.add(new Use(policies, observed))) {
      policies.all().forEach(scoped -> add(scoped, observed));
    }
  }

  private void add(ScopedPolicy<Policy> scoped, boolean observed) {
    Policy policy = scoped.policy();
    boolean enforces =
        !observed
            && scoped.scope().mode() == Mode.ENFORCE
            && !(policy instanceof Validator validator && !validator.canEverDeny());
    Dialects.of(policy)
        .flatMap(
            dialect ->
                dialect
                    .countedAs(policy)
                    .map(name -> new Counted(dialect.title(), scoped.scope().set(), name)))
        .ifPresent(counted -> enforcing.merge(counted, enforces, Boolean::logicalOr));
  }

  private Map<String, List<Counted>> byDialect() {
    return enforcing.keySet().stream()
        .collect(Collectors.groupingBy(Counted::dialect, TreeMap::new, Collectors.toList()));
  }

  public String line() {
    if (enforcing.isEmpty()) {
      return "0 policies in force, so nothing is enforced: "
          + (anyCluster
              ? "a template acts only through a constraint, and a Kubernetes policy through a binding"
              : "the configuration has no cluster");
    }
    String dialects =
        byDialect().entrySet().stream()
            .map(dialect -> dialect.getValue().size() + " " + dialect.getKey())
            .collect(Collectors.joining(", "));
    int total = enforcing.size();
    return "%d %s in force: %s%s%s"
        .formatted(total, total == 1 ? "policy" : "policies", dialects, advisory(), uncovered());
  }

  private String advisory() {
    long advisory = Collections.frequency(enforcing.values(), false);
    if (advisory == enforcing.size()) {
      return "; nothing is enforced, as each only warns or records";
    }
    return advisory == 0
        ? ""
        : "; " + advisory + (advisory == 1 ? " only warns or records" : " only warn or record");
  }

  private String uncovered() {
    return clustersWithoutPolicies.isEmpty()
        ? ""
        : "; none is in force in " + String.join(", ", clustersWithoutPolicies);
  }
}
