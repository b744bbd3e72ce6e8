package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the simulated API server reads for one object. The gateway's role need not cover these
 * kinds, so one that cannot be read is noted, and only the bundle's objects of it count.
 */
final class SimulationFacts implements FactReader {
  private final FactView view;
  private final Instant now;
  private final Map<FactKey, String> unread = new LinkedHashMap<>();

  SimulationFacts(FactView view, Instant now) {
    this.view = view;
    this.now = now;
  }

  @Override
  public @Nullable Value read(FactKey key) {
    Fact fact = view.fact(key);
    // A hand-written snapshot has no version, and needs none.
    if (fact instanceof Fact.Unavailable unavailable && !(key instanceof FactKey.ServerDocument)) {
      unread.put(key.lookup(), unavailable.cause());
      fact = view.ofBundleAlone(key);
    }
    return fact instanceof Fact.Found found ? found.value() : null;
  }

  @Override
  public Instant now() {
    return now;
  }

  /** The cause for each fact that was unavailable. */
  Map<FactKey, String> unread() {
    return unread;
  }
}
