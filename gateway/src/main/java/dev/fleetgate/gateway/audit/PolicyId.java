package dev.fleetgate.gateway.audit;

import dev.fleetgate.policies.engine.Placed;

/** A policy, whose name is unique only within its set. */
public record PolicyId(String set, String name) {
  static PolicyId of(Placed<?> placed) {
    return new PolicyId(placed.placement().set(), placed.policy().name());
  }

  @Override
  public String toString() {
    return set + ":" + name;
  }
}
