package dev.fleetgate.gateway.history.store;

import dev.fleetgate.gateway.database.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;

/** One transaction's worth of history. It may be applied again after a rollback. */
interface HistoryWrite extends AutoCloseable {
  void apply(Transaction sql, GatewayRun run) throws SQLException;

  /** About the bytes of memory that it holds. */
  long weight();

  LostWrite kind();

  /** Empty if it concerns all. */
  default String cluster() {
    return "";
  }

  /** The start of the time that it stands for. */
  Instant since();

  default Duration timeLimit() {
    return Duration.ofSeconds(60);
  }

  @Override
  default void close() {}
}
