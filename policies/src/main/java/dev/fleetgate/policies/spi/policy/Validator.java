package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.Target;
import java.util.Optional;

/** A policy that validates a request. */
public non-sealed interface Validator extends Policy {
  /**
   * False if it only warns of, or audits, such a request: a fact that it cannot get then blocks
   * nothing.
   */
  boolean canDeny(Target target);

  /** False if {@link #canDeny} is false for every target. */
  default boolean canEverDeny() {
    return true;
  }

  /** Whether its findings can be warnings. Those that neither deny nor warn are only recorded. */
  default boolean canWarn() {
    return false;
  }

  /** True if only the first of its denials is shown. */
  default boolean deniesOnce() {
    return false;
  }

  /**
   * True if it passes over what an update keeps. Each of its findings is then a new violation, even
   * if it reads like one of the old object.
   */
  default boolean judgesOnlyChanges() {
    return false;
  }

  /** Present if some or all of it makes sense only for a live request. */
  default Optional<NotAuditable> notAuditable() {
    return NotAuditable.of(matchRules());
  }

  Validation validate(Evaluation evaluation);
}
