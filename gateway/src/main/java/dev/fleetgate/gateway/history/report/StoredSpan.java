package dev.fleetgate.gateway.history.report;

import com.google.common.collect.Comparators;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.history.store.GatewayRun;
import dev.fleetgate.gateway.history.store.Span;
import dev.fleetgate.gateway.history.store.SpanType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A span as it is read back, with what is known of its run.
 *
 * @param to the last time at which it is known to have held
 */
record StoredSpan(
    Span span,
    long run,
    String gateway,
    String replica,
    Instant from,
    Instant to,
    Ending ending,
    Instant silentUntil) {
  enum Ending {
    /** The gateway saw it end. */
    SEEN,
    /** The gateway stopped while it held. */
    STOPPED,
    /** The gateway fell silent while it held, up to {@code silentUntil}. */
    SILENT,
    ONGOING
  }

  /** The columns of spans are {@code s}, and those of runs are {@code r}. */
  static List<StoredSpan> read(Transaction sql, SqlCondition where, Instant now)
      throws SQLException {
    List<StoredSpan> spans = new ArrayList<>();
    forEach(sql, where, now, spans::add);
    return spans;
  }

  /** In the order of their starts. */
  static void forEach(Transaction sql, SqlCondition where, Instant now, Consumer<StoredSpan> action)
      throws SQLException {
    sql.forEach(
        "SELECT s.*, r.gateway, r.replica, r.heartbeat, r.stopped, r.presumed_dead FROM spans s JOIN runs r ON r.id = s.run"
            + where
            + "ORDER BY s.started, s.run, s.id",
        row -> action.accept(of(row, now)),
        where.arguments());
  }

  static SqlCondition ofType(SpanType type, String cluster) {
    return new SqlCondition().and("s.cluster = ? AND s.type = ?", cluster, type.name());
  }

  private static StoredSpan of(ResultSet row, Instant now) throws SQLException {
    Span span =
        new Span(
            SpanType.valueOf(row.getString("type")),
            row.getString("cluster"),
            row.getString("policy_set"),
            row.getString("name"),
            row.getString("detail"));
    Instant from = Transaction.instant(row, "started");
    Instant to = Transaction.instantOrNull(row, "ended");
    Instant dead = Transaction.instantOrNull(row, "presumed_dead");
    Ending ending = Ending.SEEN;
    if (to == null) {
      to = Transaction.instant(row, "heartbeat");
      if (row.getInt("stopped") != 0) {
        ending = Ending.STOPPED;
      } else if (dead != null || to.isBefore(now.minus(GatewayRun.SILENCE))) {
        ending = Ending.SILENT;
      } else {
        ending = Ending.ONGOING;
        to = now;
      }
    }
    return new StoredSpan(
        span,
        row.getLong("run"),
        row.getString("gateway"),
        row.getString("replica"),
        from,
        Comparators.max(from, to),
        ending,
        dead == null ? now : dead);
  }

  Range<Instant> time() {
    return Range.closed(from, to);
  }

  /** When spans that differ in {@code owner} held at once. */
  static RangeSet<Instant> overlap(
      Collection<StoredSpan> spans, Function<StoredSpan, Object> owner) {
    RangeSet<Instant> seen = TreeRangeSet.create();
    RangeSet<Instant> twice = TreeRangeSet.create();
    for (List<StoredSpan> own : spans.stream().collect(Collectors.groupingBy(owner)).values()) {
      RangeSet<Instant> times = union(own);
      times.asRanges().forEach(time -> twice.addAll(seen.subRangeSet(time)));
      seen.addAll(times);
    }
    return twice;
  }

  /** When any of the replicas saw it hold. */
  static RangeSet<Instant> union(Collection<StoredSpan> spans) {
    RangeSet<Instant> union = TreeRangeSet.create();
    spans.forEach(span -> union.add(span.time()));
    return union;
  }
}
