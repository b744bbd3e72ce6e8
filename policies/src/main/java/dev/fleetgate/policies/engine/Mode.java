package dev.fleetgate.policies.engine;

/** How far a policy set's findings reach. */
public enum Mode {
  ENFORCE,
  /** Denials and changes become warnings. */
  WARN,
  /** Only recorded. */
  SHADOW
}
