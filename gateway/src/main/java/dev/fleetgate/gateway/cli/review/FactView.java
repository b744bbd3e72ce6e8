package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;

/** The state against which an object is judged. It may block, so the engine never calls it. */
interface FactView {
  Fact fact(FactKey key);

  /** As {@link #fact}, as if the cluster itself had nothing. */
  Fact ofBundleAlone(FactKey key);
}
