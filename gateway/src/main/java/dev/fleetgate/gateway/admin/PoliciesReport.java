package dev.fleetgate.gateway.admin;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.fleetgate.gateway.audit.ExemptionId;
import dev.fleetgate.gateway.audit.PolicyId;
import dev.fleetgate.gateway.audit.schedule.AuditScheduler;
import dev.fleetgate.gateway.audit.schedule.AuditStatus;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.exemption.ExemptionCondition;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.Validator;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The body of {@code /api/v1/policies}. */
record PoliciesReport(
    Supplier<Fleet> fleet, Metrics metrics, AuditScheduler audits, BlockingPool pool)
    implements ApiReport {
  private static final String HITS = "hits";
  private static final String OBSERVED = "observed";
  private static final String AUDITED = "audited";

  /** Counts the clusters that use each index. Clusters with the same sets share one. */
  static Map<PolicyIndex, Long> indexesOf(Fleet fleet) {
    return fleet.clusters().values().stream()
        .collect(
            Collectors.groupingBy(
                cluster -> cluster.policies().engine().policies(),
                LinkedHashMap::new,
                Collectors.counting()));
  }

  @Override
  public Future<MapValue> part(QueryParams query) {
    return pool.run(() -> own(query));
  }

  private MapValue own(QueryParams query) throws BadQueryException {
    query.requireKnown(List.of());
    Map<PolicyId, ScopedPolicy<?>> policies = new LinkedHashMap<>();
    Multiset<PolicyId> clusters = HashMultiset.create();
    Map<List<String>, ScopedPolicy.ScopedExemption> exemptions = new LinkedHashMap<>();
    for (Map.Entry<PolicyIndex, Long> index : indexesOf(fleet.get()).entrySet()) {
      for (ScopedPolicy<?> scoped : index.getKey().all()) {
        policies.putIfAbsent(PolicyId.of(scoped), scoped);
        clusters.add(PolicyId.of(scoped), index.getValue().intValue());
      }
      for (ScopedPolicy.ScopedExemption each : index.getKey().exemptions()) {
        exemptions.putIfAbsent(List.of(each.scope().set(), each.exemption().name()), each);
      }
    }
    Multiset<PolicyId> observing = observingClusters();
    Multiset<ExemptionId> lifted = HashMultiset.create();
    audits.statuses().values().stream()
        .map(AuditStatus::last)
        .filter(Objects::nonNull)
        .forEach(last -> lifted.addAll(last.lifted()));
    return MapValue.builder()
        .put(
            "policies",
            ListValue.from(policies.values(), scoped -> describe(scoped, clusters, observing)))
        .put("exemptions", ListValue.from(exemptions.values(), each -> describe(each, lifted)))
        .build();
  }

  private MapValue describe(
      ScopedPolicy<?> scoped, Multiset<PolicyId> clusters, Multiset<PolicyId> observing) {
    // Read first, since they are counted last: they must never exceed the hits.
    MapValue observed = byEffect(metrics.policyHits().observedOf(scoped));
    return MapValue.builder()
        .put("set", scoped.scope().set())
        .put("policy", scoped.policy().name())
        .put("mode", EnumNames.of(scoped.scope().mode()))
        .put("action", EnumNames.of(actionOf(scoped)))
        .put("role", scoped.policy() instanceof Mutator ? "mutator" : "validator")
        .put("clusters", clusters.count(PolicyId.of(scoped)))
        .put("observingClusters", observing.count(PolicyId.of(scoped)))
        .put(HITS, byEffect(metrics.policyHits().of(scoped)))
        .put(OBSERVED, observed)
        .build();
  }

  private Multiset<PolicyId> observingClusters() {
    Multiset<PolicyIndex> indexes = HashMultiset.create();
    for (ClusterContext cluster : fleet.get().clusters().values()) {
      if (cluster.policies().config().observe()) {
        indexes.add(cluster.policies().engine().policies());
      }
    }
    Multiset<PolicyId> observing = HashMultiset.create();
    indexes.forEachEntry(
        (index, count) -> index.all().forEach(scoped -> observing.add(PolicyId.of(scoped), count)));
    return observing;
  }

  /** The gravest effect that the policy can have, by its own actions and its set's mode. */
  private static PolicyResult.Effect actionOf(ScopedPolicy<?> scoped) {
    Mode mode = scoped.scope().mode();
    if (mode == Mode.SHADOW) {
      return PolicyResult.Effect.SHADOW;
    }
    if (scoped.policy() instanceof Validator validator && !validator.canEverDeny()) {
      return validator.canWarn() ? PolicyResult.Effect.WARN : PolicyResult.Effect.AUDIT;
    }
    if (mode == Mode.WARN) {
      return PolicyResult.Effect.WARN;
    }
    return scoped.policy() instanceof Mutator
        ? PolicyResult.Effect.MUTATE
        : PolicyResult.Effect.DENY;
  }

  private static MapValue byEffect(Map<PolicyResult.Effect, Long> counts) {
    MapValue.Builder json = MapValue.builder();
    counts.forEach((effect, count) -> json.put(EnumNames.of(effect), count));
    return json.build();
  }

  private MapValue describe(
      ScopedPolicy.ScopedExemption scopedExemption, Multiset<ExemptionId> lifted) {
    Exemption exemption = scopedExemption.exemption();
    Instant expires = exemption.expires();
    MapValue.Builder json =
        MapValue.builder()
            .put("set", scopedExemption.scope().set())
            .put("name", exemption.name())
            .put("policies", ListValue.ofStrings(exemption.policies().texts()))
            .put("scope", exemption.scope().describe())
            .put("conditional", !exemption.condition().equals(ExemptionCondition.NONE))
            .put("conditions", exemption.conditionSource())
            .put("reason", exemption.reason())
            .putUnlessEmpty("owner", exemption.owner())
            .putUnlessEmpty("expires", Objects.toString(expires, ""))
            .put("expired", expires != null && !Instant.now().isBefore(expires))
            .put(HITS, metrics.hitsOf(scopedExemption))
            .put("file", exemption.location().file())
            .put("line", exemption.location().line());
    if (fleet.get().audit().scheduled()) {
      json.put(AUDITED, lifted.count(ExemptionId.of(scopedExemption)));
    }
    return json.build();
  }

  @Override
  public MapValue merge(QueryParams query, ReplicaReports reports) {
    return MapValue.builder()
        .put("policies", mergeRows(reports.items("policies"), "policy"))
        .put("exemptions", mergeRows(reports.items("exemptions"), "name"))
        .build();
  }

  /** Adds up the hits. The other fields come from the first replica that has the row. */
  private static ListValue mergeRows(Stream<Value> rows, String name) {
    Map<List<Value>, MapValue> merged = new LinkedHashMap<>();
    for (MapValue row :
        rows.filter(MapValue.class::isInstance).map(MapValue.class::cast).toList()) {
      merged.merge(List.of(row.at("set"), row.at(name)), row, PoliciesReport::addCounts);
    }
    return ListValue.copyOf(merged.values());
  }

  private static MapValue addCounts(MapValue first, MapValue other) {
    MapValue sums = first;
    for (String member : List.of(HITS, OBSERVED, AUDITED)) {
      if (first.get(member) != null) {
        sums = sums.with(member, sum(first.at(member), other.at(member)));
      }
    }
    return sums;
  }

  private static Value sum(Value first, Value other) {
    if (!(first instanceof MapValue byEffect)) {
      return new IntValue(ReplicaReports.number(first) + ReplicaReports.number(other));
    }
    MapValue.Builder sums = MapValue.builder();
    byEffect.forEach((effect, count) -> sums.put(effect, sum(count, other.at(effect))));
    return sums.build();
  }
}
