package dev.fleetgate.gateway.replay;

import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;

/** Where a replay gets the facts that a record lacks. */
@FunctionalInterface
public interface FactSource {
  FactSource NONE = (cluster, key) -> new Fact.Unavailable("it was not recorded");

  Fact fetch(String cluster, FactKey key);
}
