package dev.fleetgate.gateway.history.store;

import com.google.common.primitives.Longs;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.support.Crypto;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;

/**
 * One start of a gateway.
 *
 * @param gateway the same for the replicas of one shard, and across their restarts
 * @param replica the host's name
 */
public record GatewayRun(long id, String gateway, String replica, Instant started) {
  /** A run whose heartbeat is older than this may be dead. */
  public static final Duration SILENCE = Duration.ofSeconds(20);

  public static GatewayRun start(String gateway, String replica, Instant now) {
    return new GatewayRun(Longs.fromByteArray(Crypto.random(Long.BYTES)), gateway, replica, now);
  }

  /** Adds the run unless the database knows it. */
  void register(Transaction sql) throws SQLException {
    int added =
        sql.update(
            """
            INSERT INTO runs (id, gateway, replica, last_write, heartbeat, stopped)
            VALUES (?, ?, ?, 0, ?, 0) ON CONFLICT DO NOTHING
            """,
            id,
            gateway,
            replica,
            started);
    if (added > 0) {
      // Its predecessor was killed. If that is a live replica on this host, its next write says so.
      sql.update(
          """
          UPDATE runs SET presumed_dead = ?
          WHERE gateway = ? AND replica = ? AND heartbeat < ? AND stopped = 0 AND presumed_dead IS NULL
          """,
          started,
          gateway,
          replica,
          started);
    }
  }

  /**
   * Whether the database has lost writes that it took, as after a restore or a failover. The run's
   * spans then end where its knowledge does, which leaves a gap.
   */
  boolean endSpansIfRewound(Transaction sql, long lastStored) throws SQLException {
    if (sql.number("SELECT last_write FROM runs WHERE id = ?", id) >= lastStored) {
      return false;
    }
    sql.update(
        "UPDATE spans SET ended = (SELECT heartbeat FROM runs WHERE id = ?) WHERE run = ? AND ended IS NULL",
        id,
        id);
    return true;
  }

  /** False if this write was applied already, by a commit whose answer was lost. */
  boolean claimWrite(Transaction sql, long number) throws SQLException {
    return sql.update(
            "UPDATE runs SET last_write = ?, presumed_dead = NULL WHERE id = ? AND last_write < ?",
            number,
            id,
            number)
        > 0;
  }
}
