package dev.fleetgate.gateway.database;

import java.time.Instant;

/**
 * Whether the latest write succeeded.
 *
 * @param cause empty unless the database is down
 */
public record DatabaseHealth(State state, String cause, Instant since) {
  public enum State {
    /** Nothing has been written yet. */
    PENDING,
    UP,
    DOWN
  }

  DatabaseHealth then(State next, String nextCause) {
    return new DatabaseHealth(next, nextCause, next == state ? since : Instant.now());
  }
}
