package dev.fleetgate.gateway.history.report;

import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.history.report.HistoryQuery.Filter;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Counts violations, hits and gaps for each hour or day of a period, up to now. */
final class HistoryTrend {
  private static final int MAX_POINTS = 1000;

  private static final class Point {
    long opened;
    long resolved;
    long untracked;
    int clustersWithGaps;
    final Map<String, Long> hits = new TreeMap<>();
  }

  private final ReportScope scope;
  private final Duration step;
  private final Instant start;
  private final List<Point> points;
  private long openBefore;

  HistoryTrend(ReportScope scope, ChronoUnit unit) throws InvalidQueryException {
    this.scope = scope;
    this.step = unit.getDuration();
    this.start = scope.query().from().truncatedTo(unit);
    Instant last = Comparators.min(scope.query().to().minusMillis(1), scope.now());
    long count = last.isBefore(start) ? 0 : unit.between(start, last) + 1;
    if (count > MAX_POINTS) {
      throw new InvalidQueryException(
          "a trend has " + MAX_POINTS + " points at most; shorten the period, or use step=day");
    }
    this.points = Stream.generate(Point::new).limit(count).toList();
  }

  ListValue read(Transaction sql) throws SQLException {
    countViolations(sql);
    // Hits are not kept by these.
    boolean withHits =
        Stream.of(Filter.OWNER, Filter.ACTION, Filter.KIND, Filter.NAME)
            .noneMatch(scope.query()::has);
    if (withHits) {
      SqlCondition where = scope.filter(scope.hours(), Filter.SET);
      sql.forEach(
          "SELECT "
              + index("hour")
              + ", effect, sum(hits) FROM policy_hits"
              + where
              + "GROUP BY 1, 2",
          row -> pointAt(row.getLong(1)).hits.put(row.getString(2), row.getLong(3)),
          where.arguments());
    }
    GapFinder gaps = new GapFinder(sql, scope);
    for (StoredCluster cluster : scope.clusters()) {
      countGaps(gaps.of(cluster));
    }
    List<Value> described = new ArrayList<>();
    long open = openBefore;
    for (Point point : points) {
      open += point.opened - point.resolved - point.untracked;
      described.add(
          describe(point, start.plus(step.multipliedBy(described.size())), open, withHits));
    }
    return ListValue.copyOf(described);
  }

  private void countViolations(Transaction sql) throws SQLException {
    HistoryQuery query = scope.query();
    String end = "coalesce(ended, removed)";
    String tables =
        " FROM violations v JOIN (SELECT name AS known, removed FROM clusters) c ON known = cluster";
    SqlCondition where =
        scope
            .filter(scope.violations(), Filter.CLUSTER)
            .and("(removed IS NULL OR removed >= ?)", query.from());
    String first =
        "CASE WHEN first_seen < %d THEN -1 ELSE %s END"
            .formatted(query.from().toEpochMilli(), index("first_seen"));
    sql.forEach(
        "SELECT " + first + ", count(*)" + tables + where + "GROUP BY 1",
        row -> {
          if (row.getLong(1) < 0) {
            openBefore = row.getLong(2);
          } else {
            pointAt(row.getLong(1)).opened = row.getLong(2);
          }
        },
        where.arguments());
    where.and(end + " < ?", query.to());
    sql.forEach(
        "SELECT "
            + index(end)
            + ", count(*), count(nullif(resolution, 'NOT_AUDITABLE'))"
            + tables
            + where
            + "GROUP BY 1",
        row -> {
          Point point = pointAt(row.getLong(1));
          point.resolved = row.getLong(3);
          point.untracked = row.getLong(2) - point.resolved;
        },
        where.arguments());
  }

  private void countGaps(List<HistoryGap> gaps) {
    BitSet touched = new BitSet();
    for (HistoryGap gap : gaps) {
      // The points after a removal have nothing of that cluster, and so lack nothing.
      Instant to = gap.type() == HistoryGap.Type.CLUSTER_REMOVED ? gap.from() : gap.to();
      for (long i = Math.max(0, indexOf(gap.from())); i <= indexOf(to) && i < points.size(); i++) {
        touched.set((int) i);
      }
    }
    touched.stream().forEach(index -> points.get(index).clustersWithGaps++);
  }

  private long indexOf(Instant time) {
    return Math.floorDiv(Duration.between(start, time).toMillis(), step.toMillis());
  }

  private String index(String column) {
    return "(" + column + " - (" + start.toEpochMilli() + ")) / " + step.toMillis();
  }

  /** A replica whose clock runs ahead may have written a time after the last point. */
  private Point pointAt(long index) {
    return index >= 0 && index < points.size() ? points.get((int) index) : new Point();
  }

  private static MapValue describe(Point point, Instant time, long open, boolean withHits) {
    MapValue.Builder hits = MapValue.builder();
    point.hits.forEach((effect, count) -> hits.put(effect, count.longValue()));
    MapValue described =
        MapValue.builder()
            .put("time", time.toString())
            .put("open", open)
            .put("opened", point.opened)
            .put("resolved", point.resolved)
            .put("untracked", point.untracked)
            .put("clustersWithGaps", point.clustersWithGaps)
            .build();
    return withHits ? described.with("hits", hits.build()) : described;
  }
}
