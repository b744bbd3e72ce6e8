package dev.fleetgate.policies.engine;

/** The two calls that an API server makes for a write, in their order. */
public enum Phase {
  MUTATE,
  VALIDATE
}
