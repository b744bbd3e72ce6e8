package dev.fleetgate.gateway.history.store;

import com.google.common.base.Ticker;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.support.MonotonicWallClock;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deletes what ended before the retention began. A violation that stands is kept at any age. */
final class HistoryRetention {
  private static final int ROWS_PER_STEP = 5000;

  /** Clusters that no gateway has served or audited since the cutoff. */
  private static final String FORGOTTEN =
      """
      (SELECT name FROM clusters c WHERE coalesce(audited, first_served) < ?
        AND NOT EXISTS (SELECT 1 FROM spans s WHERE s.cluster = c.name))
      """;

  private static final String OLD_RUNS = "(SELECT id FROM runs WHERE heartbeat < ?)";

  /** Each condition has one parameter, the cutoff. Rows go before the rows that they refer to. */
  private record Rule(String table, String key, String condition) {}

  private static final List<Rule> RULES =
      List.of(
          new Rule("violations", "cluster, id", "ended < ?"),
          new Rule("policy_hits", "hour, cluster", "hour < ?"),
          new Rule("exemption_hits", "hour, cluster", "hour < ?"),
          new Rule("audits", "cluster, first_at", "ended < ?"),
          new Rule("spans", "run, id", "ended < ?"),
          new Rule("spans", "run, id", "run IN " + OLD_RUNS),
          new Rule("rollout_steps", "policy_set, id", "taken < ?"),
          new Rule("runs", "id", "heartbeat < ?"),
          new Rule("violations", "cluster, id", "cluster IN " + FORGOTTEN),
          new Rule("audits", "cluster, first_at", "cluster IN " + FORGOTTEN),
          new Rule("clusters", "name", "name IN " + FORGOTTEN));

  private static final Duration MAX_CLOCK_JUMP = Duration.ofDays(1);

  private final Duration retention;
  private final InstantSource system;
  private final Ticker ticker;
  private final GatewayRun run;
  private @Nullable MonotonicWallClock clock;

  HistoryRetention(Duration retention, InstantSource system, Ticker ticker, GatewayRun run) {
    this.retention = retention;
    this.system = system;
    this.ticker = ticker;
    this.run = run;
  }

  /** Deletes some rows, so that other writes need not wait long. False if none was left. */
  boolean step(Transaction sql) throws SQLException {
    if (clock == null) {
      // At a start, only the earlier runs can show that the system clock has jumped.
      long earlier = sql.number("SELECT max(heartbeat) FROM runs WHERE id <> ?", run.id());
      clock =
          new MonotonicWallClock(
              system, ticker, earlier == 0 ? run.started() : Instant.ofEpochMilli(earlier));
    }
    return deleteSome(sql, clock.read(MAX_CLOCK_JUMP).earliest().minus(retention));
  }

  private static boolean deleteSome(Transaction sql, Instant cutoff) throws SQLException {
    // An hour's hits stay while any part of the hour does.
    Instant hour = cutoff.truncatedTo(ChronoUnit.HOURS);
    for (Rule rule : RULES) {
      String delete =
          "DELETE FROM %1$s WHERE (%2$s) IN (SELECT %2$s FROM %1$s WHERE %3$s LIMIT %4$d)"
              .formatted(rule.table, rule.key, rule.condition, ROWS_PER_STEP);
      if (sql.update(delete, hour) > 0) {
        sql.update("UPDATE retention SET deleted_before = ? WHERE deleted_before < ?", hour, hour);
        return true;
      }
    }
    return false;
  }
}
