package dev.fleetgate.gateway.rollout.state;

/** Where a rollout stands. */
public enum RolloutPhase {
  /** The latest revision is in force in every cluster. */
  COMPLETE,
  TRIAL,
  /** The trial has passed, and goes on until a person decides. */
  AWAITING_APPROVAL,
  HALTED,
  ABORTED;

  public boolean hasTrial() {
    return this == TRIAL || this == AWAITING_APPROVAL;
  }

  /** Whether the latest revision has reached a stage, and may go on from there. */
  public boolean isOpen() {
    return hasTrial() || this == HALTED;
  }
}
