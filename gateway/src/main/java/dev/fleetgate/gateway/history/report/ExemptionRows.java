package dev.fleetgate.gateway.history.report;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import dev.fleetgate.gateway.audit.ExemptionId;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.history.report.HistoryQuery.Filter;
import dev.fleetgate.gateway.history.store.Span;
import dev.fleetgate.gateway.history.store.SpanType;
import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Reads the exemptions that were configured or used in a period. */
final class ExemptionRows {
  private static final Comparator<ExemptionId> ORDER =
      Comparator.comparing(ExemptionId::set).thenComparing(ExemptionId::name);

  /** One wording of an exemption. {@code replaced} is false if it held until a gateway stopped. */
  private record Terms(String json, Instant from, Instant to, boolean replaced) {
    Terms extendedBy(StoredSpan span) {
      return span.to().isBefore(to)
          ? this
          : new Terms(json, from, span.to(), span.ending() == StoredSpan.Ending.SEEN);
    }
  }

  private final Transaction sql;
  private final ReportScope scope;
  private final HistoryQuery query;

  ExemptionRows(Transaction sql, ReportScope scope) {
    this.sql = sql;
    this.scope = scope;
    this.query = scope.query();
  }

  List<MapValue> read() throws SQLException {
    SqlCondition requests =
        scope.hours().and(query.has(Filter.POLICY) ? "policy <> ''" : "policy = ''");
    Map<ExemptionId, Long> hits = count("sum(hits) FROM exemption_hits", requests);
    SqlCondition findings =
        new SqlCondition()
            .and(
                "exemption <> '' AND first_seen < ? AND (ended IS NULL OR ended >= ?)",
                query.to(),
                query.from())
            .and("cluster NOT IN (SELECT name FROM clusters WHERE removed < ?)", query.from());
    Map<ExemptionId, Long> auditHits =
        count(
            "count(DISTINCT cluster || ' ' || subject) FROM violations",
            scope.filter(findings, Filter.CLUSTER, Filter.NAMESPACE, Filter.POLICY));
    Predicate<String> setApplies = setsOfClusters();
    List<MapValue> rows = new ArrayList<>();
    lives()
        .forEach(
            (id, life) -> {
              List<Terms> inPeriod = life.stream().filter(this::isInPeriod).toList();
              ExemptionId counted = new ExemptionId(id.set(), HourlyHits.bounded(id.name()));
              boolean used = hits.containsKey(counted) || auditHits.containsKey(id);
              if (!inPeriod.isEmpty()
                  && query.accepts(Filter.SET, id.set())
                  && (!query.has(Filter.OWNER)
                      || scope.owned().contains(id.set() + "/" + id.name()))
                  && (used || (setApplies.test(id.set()) && mayApplyUnused(inPeriod)))) {
                rows.add(
                    describe(
                        id,
                        life,
                        inPeriod,
                        hits.getOrDefault(counted, 0L),
                        auditHits.getOrDefault(id, 0L)));
              }
            });
    return rows;
  }

  private boolean isInPeriod(Terms terms) {
    return query.overlaps(terms.from, terms.to);
  }

  /**
   * Only its use shows that an exemption concerns a namespace, or a policy that a pattern names.
   */
  private boolean mayApplyUnused(List<Terms> life) {
    Set<String> wanted =
        scope.policies().stream()
            .flatMap(name -> ReportScope.namesOf(name).stream())
            .collect(Collectors.toSet());
    return !query.has(Filter.NAMESPACE)
        && (!query.has(Filter.POLICY)
            || life.stream()
                .flatMap(terms -> Json.parse(terms.json).at("policies").items().stream())
                .anyMatch(name -> wanted.contains(name.text())));
  }

  private Map<ExemptionId, Long> count(String aggregate, SqlCondition where) throws SQLException {
    Map<ExemptionId, Long> counts = new HashMap<>();
    sql.forEach(
        "SELECT exemption_set, exemption, "
            + aggregate
            + where
            + "GROUP BY exemption_set, exemption",
        row -> counts.put(new ExemptionId(row.getString(1), row.getString(2)), row.getLong(3)),
        where.arguments());
    return counts;
  }

  private Predicate<String> setsOfClusters() throws SQLException {
    if (!query.has(Filter.CLUSTER)) {
      return set -> true;
    }
    SqlCondition where =
        scope
            .filter(new SqlCondition(), Filter.CLUSTER)
            .and(
                "type = 'REVISION' AND started < ? AND (ended IS NULL OR ended >= ?)",
                query.to(),
                query.from());
    return Set.copyOf(
            sql.list(
                "SELECT DISTINCT policy_set FROM spans" + where,
                row -> row.getString(1),
                where.arguments()))
        ::contains;
  }

  /** Each exemption's wordings, the oldest first. A restart of the gateways interrupts none. */
  private Map<ExemptionId, List<Terms>> lives() throws SQLException {
    Map<ExemptionId, List<Terms>> lives = new TreeMap<>(ORDER);
    StoredSpan.forEach(
        sql,
        StoredSpan.ofType(SpanType.EXEMPTION, ""),
        scope.now(),
        stored -> {
          Span span = stored.span();
          List<Terms> life =
              lives.computeIfAbsent(
                  new ExemptionId(span.set(), span.name()), unused -> new ArrayList<>());
          Terms last = Iterables.getLast(life, null);
          if (last != null
              && last.json.equals(span.detail())
              && !(last.replaced && last.to.isBefore(stored.from()))) {
            life.set(life.size() - 1, last.extendedBy(stored));
          } else {
            life.add(
                new Terms(span.detail(), stored.from(), stored.from(), false).extendedBy(stored));
          }
        });
    return lives;
  }

  private MapValue describe(
      ExemptionId id, List<Terms> life, List<Terms> inPeriod, long hits, long auditHits) {
    Terms latest =
        inPeriod.stream()
            .max(Comparator.comparing(Terms::to).thenComparing(Terms::from))
            .orElseThrow();
    Value terms = Json.parse(latest.json);
    String expires = terms.at("expires").text();
    Instant end = Comparators.min(query.to(), scope.now());
    Instant last = life.stream().map(Terms::to).max(Comparator.naturalOrder()).orElseThrow();
    MapValue.Builder row =
        MapValue.builder()
            .put("set", id.set())
            .put("name", id.name())
            .putAll((MapValue) terms)
            .put("expired", !expires.isEmpty() && !Instant.parse(expires).isAfter(end))
            .put("hits", hits)
            .put("auditHits", auditHits)
            .put("from", life.get(0).from.toString())
            .putUnlessEmpty("to", scope.endOf(last));
    if (inPeriod.size() > 1) {
      row.put("versions", ListValue.from(inPeriod, this::describe));
    }
    return row.build();
  }

  private MapValue describe(Terms terms) {
    return MapValue.builder()
        .putAll((MapValue) Json.parse(terms.json))
        .put("from", terms.from.toString())
        .putUnlessEmpty("to", scope.endOf(terms.to))
        .build();
  }
}
