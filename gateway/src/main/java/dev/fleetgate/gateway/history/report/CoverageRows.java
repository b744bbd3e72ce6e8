package dev.fleetgate.gateway.history.report;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.history.store.Span;
import dev.fleetgate.gateway.history.store.SpanType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reads what one cluster's audits covered, and which revisions it ran. */
final class CoverageRows {
  /** Audits in a row with the same coverage, which stands until {@code ended}. */
  record Audits(Instant from, Instant ended, MapValue described) {}

  private CoverageRows() {}

  static List<Audits> audits(Transaction sql, ReportScope scope, StoredCluster cluster)
      throws SQLException {
    Instant latest = Objects.requireNonNullElse(cluster.removed(), scope.now());
    return sql.list(
        "SELECT * FROM audits WHERE cluster = ? AND first_at < ? AND (ended IS NULL OR ended >= ?) ORDER BY first_at",
        row ->
            new Audits(
                Transaction.instant(row, "first_at"),
                Objects.requireNonNullElse(Transaction.instantOrNull(row, "ended"), latest),
                MapValue.builder()
                    .put("cluster", cluster.name())
                    .put("from", Transaction.instant(row, "first_at").toString())
                    .put("to", Transaction.instant(row, "last_at").toString())
                    .put("audits", row.getLong("audits"))
                    .put("complete", row.getInt("complete") != 0)
                    .put("objects", row.getLong("objects"))
                    .put("violations", row.getLong("violations"))
                    .putAll((MapValue) Json.parse(row.getString("coverage")))
                    .build()),
        cluster.name(),
        scope.query().to(),
        scope.query().from());
  }

  static List<MapValue> revisions(Transaction sql, ReportScope scope, StoredCluster cluster)
      throws SQLException {
    SqlCondition where =
        scope
            .filter(StoredSpan.ofType(SpanType.REVISION, cluster.name()), HistoryQuery.Filter.SET)
            .and(
                "s.started < ? AND (s.ended IS NULL OR s.ended >= ?)",
                scope.query().to(),
                scope.query().from());
    Map<Span, RangeSet<Instant>> times = new LinkedHashMap<>();
    StoredSpan.forEach(
        sql,
        where,
        scope.now(),
        stored ->
            times
                .computeIfAbsent(stored.span(), unused -> TreeRangeSet.create())
                .add(stored.time()));
    List<Map.Entry<Span, Range<Instant>>> periods = new ArrayList<>();
    times.forEach(
        (span, union) -> union.asRanges().forEach(time -> periods.add(Map.entry(span, time))));
    return periods.stream()
        .filter(
            period ->
                scope
                    .query()
                    .overlaps(period.getValue().lowerEndpoint(), period.getValue().upperEndpoint()))
        .sorted(Comparator.comparing(period -> period.getValue().lowerEndpoint()))
        .map(period -> describe(period.getKey(), period.getValue(), scope))
        .toList();
  }

  private static MapValue describe(Span revision, Range<Instant> time, ReportScope scope) {
    return MapValue.builder()
        .put("cluster", revision.cluster())
        .put("set", revision.set())
        .put("revision", revision.detail())
        .put("mode", revision.name())
        .put("from", time.lowerEndpoint().toString())
        .putUnlessEmpty("to", scope.endOf(time.upperEndpoint()))
        .build();
  }
}
