package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.FieldMask;

/** A policy that changes a request's object. Mutators run in rounds, each in their order. */
public non-sealed interface Mutator extends Policy, Mutation.Round {
  /**
   * The fields that it may fill with what it reads from the object, a param or a Namespace. None if
   * it writes only its own settings and the object's name.
   */
  default FieldMask computedFields() {
    return FieldMask.NONE;
  }

  /**
   * Whether the API server should call it again if a later webhook changes the object. A call does
   * not tell that it is the second, so that happens only where all enforced mutators agree.
   */
  default boolean wantsReinvocation() {
    return false;
  }

  /**
   * Whether it must see the object as the other mutators leave it, as one that pins images does. A
   * tenant's mutator still runs before the fleet's.
   */
  default boolean runsLast() {
    return false;
  }

  /** Whether it leaves alone every request that the API server converted from another version. */
  default boolean ignoresConvertedRequests() {
    return false;
  }
}
