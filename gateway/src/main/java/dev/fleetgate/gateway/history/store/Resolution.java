package dev.fleetgate.gateway.history.store;

/** Why a stored violation ended. The names are stored, so they never change. */
public enum Resolution {
  /** The policy no longer objects to the object, or the object is gone. */
  CLEARED,
  EXEMPTED,
  /** It goes on in another row, with another action or exemption. */
  SUPERSEDED,
  POLICY_REMOVED,
  /** Audits can no longer run the policy, so nobody knows whether the violation stands. */
  NOT_AUDITABLE
}
