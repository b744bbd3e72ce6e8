package dev.fleetgate.gateway.history.report;

import com.google.common.base.Splitter;
import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.history.report.HistoryQuery.Filter;
import dev.fleetgate.gateway.history.store.SpanType;
import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A query, with its filters resolved against what the history knows.
 *
 * @param clusters those that were not removed before the period, and that the query accepts
 * @param policies the full names that the filter stands for
 * @param owned the exemptions of the filter's owners, each as {@code set/name}
 */
record ReportScope(
    HistoryQuery query,
    Instant now,
    List<StoredCluster> clusters,
    Set<String> policies,
    Set<String> owned) {
  /** A misspelt filter would otherwise get an empty report that looks trustworthy. */
  record Resolved(ReportScope scope, Optional<String> unknown, Optional<Instant> recordedSince) {}

  static Resolved resolve(Transaction sql, HistoryQuery query, Instant now) throws SQLException {
    List<StoredCluster> all = StoredCluster.readAll(sql);
    Map<Filter, Set<String>> known = new EnumMap<>(Filter.class);
    known.put(Filter.CLUSTER, all.stream().map(StoredCluster::name).collect(Collectors.toSet()));
    Set<String> policies = new HashSet<>();
    Set<String> owned = new HashSet<>();
    if (query.has(Filter.SET) || query.has(Filter.POLICY) || query.has(Filter.OWNER)) {
      sql.forEach(
          "SELECT DISTINCT type, policy_set, name, detail FROM spans WHERE cluster = '' AND type IN ('POLICY', 'EXEMPTION')",
          row -> {
            String set = row.getString(2);
            String name = row.getString(3);
            boolean isPolicy = row.getString(1).equals(SpanType.POLICY.name());
            Filter filter = isPolicy ? Filter.POLICY : Filter.OWNER;
            List<String> values =
                isPolicy ? namesOf(name) : List.of(Json.parse(row.getString(4)).at("owner").text());
            known.computeIfAbsent(Filter.SET, unused -> new HashSet<>()).add(set);
            known.computeIfAbsent(filter, unused -> new HashSet<>()).addAll(values);
            if (!Collections.disjoint(values, query.values(filter))) {
              (isPolicy ? policies : owned).add(isPolicy ? name : set + "/" + name);
            }
          });
    }
    List<StoredCluster> accepted =
        all.stream().filter(cluster -> query.accepts(Filter.CLUSTER, cluster.name())).toList();
    List<StoredCluster> inPeriod =
        accepted.stream()
            .filter(
                cluster -> cluster.removed() == null || !cluster.removed().isBefore(query.from()))
            .toList();
    Instant deleted = Instant.ofEpochMilli(sql.number("SELECT deleted_before FROM retention"));
    return new Resolved(
        new ReportScope(query, now, inPeriod, policies, owned),
        firstUnknown(query, known),
        accepted.stream()
            .map(StoredCluster::firstServed)
            .min(Comparator.naturalOrder())
            .map(first -> Comparators.max(first, deleted)));
  }

  /** As in an exemption, a name such as {@code policy/binding} is also matched by each part. */
  static List<String> namesOf(String policy) {
    return Stream.concat(Stream.of(policy), Splitter.on('/').splitToStream(policy)).toList();
  }

  private static Optional<String> firstUnknown(HistoryQuery query, Map<Filter, Set<String>> known) {
    for (Filter filter : List.of(Filter.CLUSTER, Filter.SET, Filter.POLICY, Filter.OWNER)) {
      List<String> names = List.copyOf(known.getOrDefault(filter, Set.of()));
      for (String value : query.values(filter)) {
        if (!names.contains(value)) {
          return Optional.of(
              "the history knows no "
                  + EnumNames.of(filter)
                  + " \""
                  + value
                  + "\""
                  + Spelling.suggest(value, names));
        }
      }
    }
    return Optional.empty();
  }

  /** Adds those of the given filters that the query has. Each is a column of the table. */
  SqlCondition filter(SqlCondition where, Filter... filters) {
    for (Filter filter : filters) {
      if (query.has(filter)) {
        where.in(
            filter == Filter.SET ? "policy_set" : EnumNames.of(filter),
            filter == Filter.POLICY ? policies : query.values(filter));
      }
    }
    return where;
  }

  /** For hits, which are counted for each hour that touches the period. */
  SqlCondition hours() {
    SqlCondition where =
        new SqlCondition()
            .and("hour >= ? AND hour < ?", query.from().truncatedTo(ChronoUnit.HOURS), query.to());
    if (query.has(Filter.POLICY)) {
      where.in("policy", policies.stream().map(HourlyHits::bounded).toList());
    }
    return filter(where, Filter.CLUSTER, Filter.NAMESPACE);
  }

  /** For the table of violations, as {@code v}: those that held in the period. */
  SqlCondition violations() {
    SqlCondition where =
        new SqlCondition()
            .and("first_seen < ? AND (ended IS NULL OR ended >= ?)", query.to(), query.from());
    if (!query.has(Filter.ACTION)) {
      where.and("action <> 'exempted'");
    }
    if (query.has(Filter.OWNER)) {
      where.exists(
          "SELECT 1 FROM violations e",
          new SqlCondition()
              .and("e.cluster = v.cluster AND e.subject = v.subject")
              .in("e.exemption_set || '/' || e.exemption", owned));
    }
    return filter(
        where,
        Filter.NAMESPACE,
        Filter.SET,
        Filter.POLICY,
        Filter.ACTION,
        Filter.KIND,
        Filter.NAME);
  }

  /** The end of something that may still hold: empty if it does. */
  String endOf(Instant end) {
    return end.isBefore(now) ? end.toString() : "";
  }
}
