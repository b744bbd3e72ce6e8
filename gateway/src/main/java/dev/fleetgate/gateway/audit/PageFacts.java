package dev.fleetgate.gateway.audit;

import dev.fleetgate.gateway.state.ClusterState;
import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;
import dev.fleetgate.policies.fact.Facts;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The facts by which one page is judged. They are learnt after it was listed, so an absent
 * namespace is one that has gone, not one that was yet to come.
 */
final class PageFacts implements Facts {
  /** After this many failures in a row, the rest of the page does not wait for its own. */
  private static final int MAX_FAILURES = 10;

  private final ClusterState state;
  private final Calls calls;
  private final Map<FactKey, Fact> known = new HashMap<>();
  private Fact latest = Fact.ABSENT;
  private int failures;

  PageFacts(ClusterState state, Calls calls) {
    this.state = state;
    this.calls = calls;
  }

  @Override
  public @Nullable Fact get(FactKey key, Steps steps) {
    return known.computeIfAbsent(key, unused -> state.cached(key, steps));
  }

  /** Asks twice: a lookup has a second, as for admission, but here nobody is in a hurry. */
  void fetch(FactKey key) {
    for (int tries = 0; tries < 2 && failures < MAX_FAILURES; tries++) {
      latest = calls.await(() -> state.fetch(key, System.nanoTime()));
      failures = latest instanceof Fact.Unavailable ? failures + 1 : 0;
      if (failures == 0) {
        break;
      }
    }
    known.put(key, latest);
  }
}
