package dev.fleetgate.gateway.audit;

import dev.fleetgate.gateway.state.ClusterState;
import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;

/**
 * Asks a cluster for facts, for work that can wait longer than an admission request. One thread.
 */
public final class PatientLookups {
  /** After this many failures in a row, no further fact waits for its own. */
  private static final int MAX_FAILURES = 10;

  private final ClusterState state;
  private final Calls calls;
  private Fact latest = Fact.ABSENT;
  private int failures;

  public PatientLookups(ClusterState state, Calls calls) {
    this.state = state;
    this.calls = calls;
  }

  /** Asks twice, as one lookup has only a second. */
  public Fact fetch(FactKey key) {
    for (int tries = 0; tries < 2 && failures < MAX_FAILURES; tries++) {
      latest = calls.await(() -> state.fetch(key, System.nanoTime()));
      failures = latest instanceof Fact.Unavailable ? failures + 1 : 0;
      if (failures == 0) {
        break;
      }
    }
    return latest;
  }
}
