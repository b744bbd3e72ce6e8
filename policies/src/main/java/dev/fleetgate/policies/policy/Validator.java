package dev.fleetgate.policies.policy;

/** A policy that judges a request. */
public non-sealed interface Validator extends Policy {
  /** False if it only warns or audits: a fact that it cannot get then blocks nothing. */
  boolean canDeny();

  /** True if only the first of its denials is shown. */
  default boolean deniesOnce() {
    return false;
  }

  Validation validate(Evaluation evaluation);
}
