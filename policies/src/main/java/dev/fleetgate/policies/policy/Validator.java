package dev.fleetgate.policies.policy;

import dev.fleetgate.policies.kubernetes.Target;

/** A policy that judges a request. */
public non-sealed interface Validator extends Policy {
  /**
   * False if it only warns of, or audits, such a request: a fact that it cannot get then blocks
   * nothing.
   */
  boolean canDeny(Target target);

  /** True if only the first of its denials is shown. */
  default boolean deniesOnce() {
    return false;
  }

  Validation validate(Evaluation evaluation);
}
