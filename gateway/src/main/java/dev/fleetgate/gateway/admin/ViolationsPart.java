package dev.fleetgate.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.fleetgate.gateway.audit.AuditViolation;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.audit.ObjectRef;
import dev.fleetgate.gateway.audit.PolicyId;
import dev.fleetgate.gateway.audit.schedule.AuditInputs;
import dev.fleetgate.gateway.audit.schedule.AuditStatus;
import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.leader.LeaderRole;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * This replica's part of {@code /api/v1/violations}: a summary of each selected cluster, and a page
 * of violations with their positions. The part has an {@code end} if more follow.
 */
final class ViolationsPart {
  private static final List<String> PARAMETERS =
      List.of(
          "cluster", "set", "policy", "action", "kind", "namespace", "name", "limit", "continue");

  private static final List<String> ACTIONS = List.of("deny", "warn", "audit", "shadow");

  private final QueryParams query;
  private final int limit;
  private final String after;
  private final List<Value> page = new ArrayList<>();
  private String last = "";
  private boolean more;

  ViolationsPart(QueryParams query) throws BadQueryException {
    query.requireKnown(PARAMETERS);
    this.query = query;
    this.limit = limit(query);
    try {
      this.after = new String(Base64.getUrlDecoder().decode(query.text("continue")), UTF_8);
    } catch (IllegalArgumentException error) {
      throw new BadQueryException("continue must be what the previous page gave");
    }
  }

  static int limit(QueryParams query) throws BadQueryException {
    return query.number("limit", 0, 1000, 100);
  }

  MapValue of(SortedMap<String, AuditStatus> statuses, Fleet fleet) throws BadQueryException {
    if (statuses.isEmpty()) {
      return MapValue.builder()
          .put("enabled", false)
          .put("complete", false)
          .put("clusters", ListValue.EMPTY)
          .put("violations", ListValue.EMPTY)
          .build();
    }
    refuseUnknown("cluster", statuses.keySet());
    refuseUnknown("action", ACTIONS);
    refuseUnknownPolicies(statuses, fleet);
    List<Value> summaries = new ArrayList<>();
    Maps.filterKeys(statuses, name -> query.matches("cluster", name))
        .forEach((name, status) -> summaries.add(summary(name, status, fleet)));
    return MapValue.builder()
        .put("enabled", true)
        .put("shares", ListValue.copyOf(summaries))
        .put("violations", ListValue.copyOf(page))
        .putUnlessEmpty("end", more ? last : "")
        .build();
  }

  private MapValue summary(String name, AuditStatus status, Fleet fleet) {
    MapValue cluster = markIfOutdated(describe(name, status), status, fleet);
    MapValue.Builder summary =
        MapValue.builder()
            .put("name", name)
            .put("state", cluster.at("state"))
            .put("complete", cluster.at("complete"));
    if (after.isEmpty()) {
      summary.put("cluster", cluster);
    }
    if (status.last() != null) {
      summary.put(
          "finished", DecisionRecord.TIME_FORMAT.format(status.last().result().audit().finished()));
      collect(name, status.last(), summary);
    }
    return summary.build();
  }

  /**
   * Skips the check while a selected cluster has no audit, as its policies are unknown and the
   * result is incomplete anyway. The policies in force count too, as they may be audited elsewhere,
   * or next.
   */
  private void refuseUnknownPolicies(SortedMap<String, AuditStatus> statuses, Fleet fleet)
      throws BadQueryException {
    Set<PolicyId> known = new HashSet<>();
    Set<PolicyIndex> inForce = new HashSet<>();
    for (Map.Entry<String, AuditStatus> entry : statuses.entrySet()) {
      AuditStatus.Last last = entry.getValue().last();
      ClusterContext cluster = fleet.clusters().get(entry.getKey());
      if (last != null) {
        last.result().audit().policies().forEach(totals -> known.add(totals.policy()));
      }
      if (cluster != null
          && (last != null || entry.getValue().role() instanceof LeaderRole.Follower)) {
        inForce.add(cluster.policies().auditPolicies().get());
      } else if (last == null && query.matches("cluster", entry.getKey())) {
        return;
      }
    }
    inForce.stream()
        .flatMap(index -> index.all().stream())
        .forEach(scoped -> known.add(PolicyId.of(scoped)));
    refuseUnknown("set", known.stream().map(PolicyId::set).collect(Collectors.toSet()));
    refuseUnknown("policy", known.stream().map(PolicyId::name).collect(Collectors.toSet()));
  }

  /** A misspelt filter would otherwise get a zero that looks trustworthy. */
  private void refuseUnknown(String parameter, Collection<String> known) throws BadQueryException {
    for (String value : query.values(parameter)) {
      if (!known.contains(value)) {
        throw new BadQueryException("the audits know no " + parameter + " \"" + value + "\"");
      }
    }
  }

  /** Pages by position in a sorted order, so a new audit between two pages shifts nothing. */
  private void collect(String cluster, AuditStatus.Last audit, MapValue.Builder summary) {
    SortedMap<String, AuditViolation> sorted = new TreeMap<>();
    Map<String, Integer> duplicates = new HashMap<>();
    long kept = 0;
    for (AuditViolation violation : audit.examples()) {
      ObjectRef object = violation.object();
      PolicyId policy = violation.policy();
      kept += matches(policy) ? 1 : 0;
      if (matches(policy)
          && query.matches("action", EnumNames.of(violation.action()))
          && query.matches("kind", object.kind())
          && query.matches("namespace", object.namespace())
          && query.matches("name", object.name())) {
        String objectKey = String.join("\0", object.kind(), object.namespace(), object.name());
        String key = String.join("\0", cluster, policy.set(), policy.name(), objectKey);
        sorted.put(key + "\0" + duplicates.merge(key, 1, Integer::sum), violation);
      }
    }
    long total =
        audit.result().audit().policies().stream()
            .filter(totals -> matches(totals.policy()))
            .mapToLong(ClusterAudit.PolicyTotals::total)
            .sum();
    summary.put("truncated", kept < total).put("matching", sorted.size());
    sorted.tailMap(after + "\0").forEach((key, violation) -> addToPage(cluster, key, violation));
  }

  private void addToPage(String cluster, String position, AuditViolation violation) {
    if (page.size() < limit) {
      MapValue row =
          MapValue.builder().put("cluster", cluster).putAll(violation.describe()).build();
      page.add(MapValue.builder().put("position", position).put("violation", row).build());
      last = position;
    } else {
      more = true;
    }
  }

  private boolean matches(PolicyId policy) {
    return query.matches("set", policy.set()) && query.matches("policy", policy.name());
  }

  private static MapValue describe(String name, AuditStatus status) {
    MapValue.Builder cluster = MapValue.builder().put("name", name).put("complete", false);
    AuditStatus.Last last = status.last();
    cluster.put("state", last == null ? "pending" : "audited").put("running", status.running());
    if (status.role() instanceof LeaderRole.Follower follower) {
      MapValue.Builder leader =
          MapValue.builder()
              .put("replica", follower.leader())
              .putUnlessEmpty("url", follower.url());
      cluster.put("state", "elsewhere").put("auditedBy", leader.build());
    } else if (status.role() instanceof LeaderRole.Unknown unknown) {
      cluster.put("state", "blocked").put("cause", unknown.cause());
    }
    if (last != null) {
      cluster.put("revision", last.revision()).putAll(last.result().describe());
    }
    return cluster
        .put("complete", status.complete())
        .putUnlessEmpty("lastComplete", Objects.toString(status.lastComplete(), ""))
        .build();
  }

  /** Until the next audit ends, no total is complete, and a policy that is new has no result. */
  private static MapValue markIfOutdated(MapValue described, AuditStatus status, Fleet fleet) {
    AuditStatus.Last last = status.last();
    ClusterContext cluster = fleet.clusters().get(described.at("name").text());
    if (last == null || cluster == null) {
      return described;
    }
    String cause = last.inputs().outdatedBy(AuditInputs.of(cluster, fleet));
    if (cause.isEmpty()) {
      return described;
    }
    ClusterAudit audit =
        last.result().audit().outdatedFor(cluster.policies().auditPolicies().get());
    return MapValue.builder()
        .putAll(described)
        .putAll(audit.describe())
        .put("complete", false)
        .put("outdated", cause)
        .build();
  }
}
