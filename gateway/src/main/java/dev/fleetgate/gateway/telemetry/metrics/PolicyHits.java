package dev.fleetgate.gateway.telemetry.metrics;

import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.value.EnumNames;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts, across the fleet, the reviews in which a policy had each effect. Safe on any thread. */
public final class PolicyHits {
  private static final List<PolicyResult.Effect> EFFECTS = List.of(PolicyResult.Effect.values());

  private record Id(String set, String policy) {
    static Id of(ScopedPolicy<?> scoped) {
      return new Id(scoped.scope().set(), scoped.policy().name());
    }
  }

  private record Hit(Id id, PolicyResult.Effect effect) {}

  private final Map<Id, AtomicLongArray> counts = new ConcurrentHashMap<>();

  /** The part of {@link #counts} that is from clusters under {@code observe}. */
  private final Map<Id, AtomicLongArray> observed = new ConcurrentHashMap<>();

  private volatile Set<Id> inForce = Set.of();

  PolicyHits(PrometheusRegistry registry) {
    CounterWithCallback.builder()
        .name("fleetgate_policy_hits")
        .help("Reviews in which a policy had this effect")
        .labelNames("set", "policy", "effect")
        .callback(this::export)
        .register(registry);
  }

  private void export(CounterWithCallback.Callback series) {
    for (Id id : inForce) {
      read(counts.get(id))
          .forEach(
              (effect, count) ->
                  series.call(count.doubleValue(), id.set, id.policy, EnumNames.of(effect)));
    }
  }

  /** The counts of all other policies are forgotten. */
  public void keepOnly(Stream<? extends ScopedPolicy<?>> policies) {
    inForce = policies.map(Id::of).collect(Collectors.toSet());
    counts.keySet().retainAll(inForce);
    observed.keySet().retainAll(inForce);
  }

  void count(List<PolicyResult> results, boolean onlyObserved) {
    Set<Hit> counted = new HashSet<>();
    for (PolicyResult result : results) {
      Hit hit = new Hit(Id.of(result.source()), result.effect());
      if (counted.add(hit)) {
        increment(counts, hit);
        if (onlyObserved) {
          increment(observed, hit);
        }
      }
    }
  }

  private static void increment(Map<Id, AtomicLongArray> counters, Hit hit) {
    counters
        .computeIfAbsent(hit.id, unused -> new AtomicLongArray(EFFECTS.size()))
        .incrementAndGet(EFFECTS.indexOf(hit.effect));
  }

  public Map<PolicyResult.Effect, Long> of(ScopedPolicy<?> policy) {
    return read(counts.get(Id.of(policy)));
  }

  /** Those of the policy's hits that the gateway did not act on, because of {@code observe}. */
  public Map<PolicyResult.Effect, Long> observedOf(ScopedPolicy<?> policy) {
    return read(observed.get(Id.of(policy)));
  }

  private static Map<PolicyResult.Effect, Long> read(@Nullable AtomicLongArray counted) {
    Map<PolicyResult.Effect, Long> hits = new EnumMap<>(PolicyResult.Effect.class);
    for (int i = 0; i < EFFECTS.size(); i++) {
      hits.put(EFFECTS.get(i), counted == null ? 0 : counted.get(i));
    }
    return hits;
  }
}
