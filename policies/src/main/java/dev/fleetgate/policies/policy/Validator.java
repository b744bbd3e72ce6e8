package dev.fleetgate.policies.policy;

/** A policy that judges a request. */
public non-sealed interface Validator extends Policy {
  /** False if it only warns or audits: a fact that it cannot get then blocks nothing. */
  boolean canDeny();

  Validation validate(Evaluation evaluation);
}
