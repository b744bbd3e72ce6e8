package dev.fleetgate.gateway.rollout.state;

/**
 * One thing that happened to a rollout.
 *
 * @param stage counted from 1; 0 if the step is about no single stage
 */
public record RolloutStep(Type type, String revision, int stage, String detail) {
  public enum Type {
    INITIAL,
    TRIAL_STARTED,
    AWAITING_APPROVAL,
    PROMOTED,
    SKIPPED,
    COMPLETED,
    HALTED,
    ABORTED,
    REPLACED,
    REVERTED,
    STAGES_CHANGED
  }
}
