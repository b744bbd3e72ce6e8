package dev.fleetgate.gateway.history.store;

import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Adds hits and finished spans, and says that all before {@code time} is stored.
 *
 * @param since the time of the heartbeat before
 */
record Heartbeat(
    Instant since,
    Instant time,
    Map<HourlyHits.Key, Long> hits,
    List<@Nullable Object[]> spans,
    Set<Duty> duties)
    implements HistoryWrite {
  /** What else a heartbeat may have to do. */
  enum Duty {
    /** This run has reached the database for so long that a live one would have, too. */
    PRESUME_SILENT_RUNS_DEAD,
    /** This run knows all of its clusters. */
    FIND_REMOVED_CLUSTERS,
    STOP
  }

  /** Replicas add to the same rows, and would deadlock in different orders. */
  private static final Comparator<HourlyHits.Key> LOCK_ORDER =
      Comparator.comparing(HourlyHits.Key::hour)
          .thenComparing(HourlyHits.Key::cluster)
          .thenComparing(HourlyHits.Key::namespace)
          .thenComparing(HourlyHits.Key::set)
          .thenComparing(HourlyHits.Key::exemption)
          .thenComparing(HourlyHits.Key::policy)
          .thenComparing(HourlyHits.Key::effect);

  @Override
  public void apply(Transaction sql, GatewayRun run) throws SQLException {
    addHits(sql);
    sql.batch(Span.INSERT, spans);
    sql.update(
        "UPDATE runs SET heartbeat = ?, stopped = ? WHERE id = ?",
        time,
        duties.contains(Duty.STOP),
        run.id());
    Instant silent = time.minus(GatewayRun.SILENCE);
    if (duties.contains(Duty.PRESUME_SILENT_RUNS_DEAD)) {
      sql.update(
          "UPDATE runs SET presumed_dead = ? WHERE heartbeat < ? AND stopped = 0 AND presumed_dead IS NULL",
          time,
          silent);
    }
    if (duties.contains(Duty.FIND_REMOVED_CLUSTERS)) {
      findRemovedClusters(sql, run, silent);
    }
  }

  private void addHits(Transaction sql) throws SQLException {
    List<@Nullable Object[]> ofPolicies = new ArrayList<>();
    List<@Nullable Object[]> ofExemptions = new ArrayList<>();
    // PostgreSQL refuses a statement with two texts that become one key when they are stored.
    Map<HourlyHits.Key, Long> sums = new TreeMap<>(LOCK_ORDER);
    hits.forEach((key, count) -> sums.merge(storable(key), count, Long::sum));
    for (HourlyHits.Key key : sums.keySet()) {
      boolean exempted = !key.exemption().isEmpty();
      (exempted ? ofExemptions : ofPolicies)
          .add(
              new @Nullable Object[] {
                key.hour(),
                key.cluster(),
                key.namespace(),
                key.set(),
                key.policy(),
                exempted ? key.exemption() : key.effect(),
                sums.get(key)
              });
    }
    String add =
        """
        INSERT INTO %1$s (hour, cluster, namespace, %2$s, hits) VALUES (?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (hour, cluster, namespace, %2$s) DO UPDATE SET hits = %1$s.hits + excluded.hits
        """;
    sql.batch(add.formatted("policy_hits", "policy_set, policy, effect"), ofPolicies);
    sql.batch(add.formatted("exemption_hits", "exemption_set, policy, exemption"), ofExemptions);
  }

  private static HourlyHits.Key storable(HourlyHits.Key key) {
    return new HourlyHits.Key(
        key.hour(),
        key.cluster(),
        Transaction.storable(key.namespace()),
        key.set(),
        Transaction.storable(key.exemption()),
        Transaction.storable(key.policy()),
        key.effect());
  }

  /**
   * Only a cluster's own gateway can tell that it was removed. To others, its shard may be down.
   */
  private void findRemovedClusters(Transaction sql, GatewayRun run, Instant silent)
      throws SQLException {
    String served =
        """
        SELECT s.cluster FROM spans s WHERE s.type = 'SERVED' AND s.ended IS NULL AND s.run IN
        (SELECT id FROM runs WHERE id = ? OR (stopped = 0 AND presumed_dead IS NULL AND heartbeat > ?))
        """;
    sql.update(
        "UPDATE clusters SET removed = ? WHERE gateway = ? AND removed IS NULL AND name NOT IN ("
            + served
            + ")",
        time,
        run.gateway(),
        run.id(),
        silent);
    sql.update(
        "UPDATE clusters SET removed = NULL WHERE removed IS NOT NULL AND name IN (" + served + ")",
        run.id(),
        silent);
  }

  @Override
  public long weight() {
    return 200L * (hits.size() + spans.size());
  }

  @Override
  public LostWrite kind() {
    return LostWrite.HITS;
  }
}
