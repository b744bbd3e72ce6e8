package dev.fleetgate.policies.dialect.shared;

import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.PolicyMatch;

/** A mutator that adds digests to images, and so must see those that other mutators add. */
public interface DigestPinner extends Mutator, PolicyMatch.Delegating {
  @Override
  default boolean runsLast() {
    return true;
  }

  /** A later webhook can add a sidecar, whose image then needs a digest too. */
  @Override
  default boolean wantsReinvocation() {
    return true;
  }
}
