package dev.fleetgate.gateway.evaluation;

import dev.fleetgate.policies.engine.PolicyGroup;
import dev.fleetgate.policies.engine.StepBudget;
import dev.fleetgate.policies.support.budget.StepSplitter;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The steps of one pass over a request. One group may have a budget of its own. The others get what
 * an event loop can afford, and none of them draws on the fleet's.
 */
final class PassStepBudget implements StepBudget {
  /** About half a millisecond: what sixty of Gatekeeper's usual constraints take for a Pod. */
  static final long STEPS_ON_EVENT_LOOP = 40_000;

  /** For a set with a backlog, whose requests would mostly use up any steps in vain. */
  static final long STEPS_WITH_BACKLOG = STEPS_ON_EVENT_LOOP / 10;

  private record GroupBudget(
      PolicyGroup group, Supplier<Steps> steps, @Nullable String cutOffReason) {}

  private final SetQuotas quotas;
  private final Set<PolicyGroup> heavy;
  private final @Nullable GroupBudget special;
  private final Steps fleet = Steps.atMost(STEPS_ON_EVENT_LOOP);
  private final StepSplitter others = new StepSplitter(2 * STEPS_ON_EVENT_LOOP);
  private final StepSplitter backlogged = new StepSplitter(2 * STEPS_WITH_BACKLOG);
  private PolicyGroup latest = PolicyGroup.FLEET;
  private Steps ofLatest = fleet;

  /** The {@code heavy} groups are known to need a worker, so they get no steps. */
  private PassStepBudget(SetQuotas quotas, Set<PolicyGroup> heavy, @Nullable GroupBudget special) {
    this.quotas = quotas;
    this.heavy = heavy;
    this.special = special;
  }

  static StepBudget onEventLoop(SetQuotas quotas, Set<PolicyGroup> heavy) {
    return new PassStepBudget(quotas, heavy, null);
  }

  static StepBudget onWorker(
      SetQuotas quotas, Set<PolicyGroup> heavy, PolicyGroup group, Steps steps) {
    return new PassStepBudget(quotas, heavy, new GroupBudget(group, () -> steps, null));
  }

  /** The last pass of one group, in which its cheap policies still decide. */
  static StepBudget lastOf(
      SetQuotas quotas, Set<PolicyGroup> heavy, PolicyGroup group, String cause) {
    long steps = quotas.hasBacklog(group.set()) ? STEPS_WITH_BACKLOG : STEPS_ON_EVENT_LOOP;
    return new PassStepBudget(
        quotas, heavy, new GroupBudget(group, new StepSplitter(steps)::next, cause));
  }

  @Override
  public Steps next(PolicyGroup group) {
    if (special != null && special.group.equals(group)) {
      return special.steps.get();
    }
    if (heavy.contains(group)) {
      return Steps.atMost(0);
    }
    if (group.isFleet()) {
      return fleet;
    }
    if (!group.equals(latest)) {
      latest = group;
      ofLatest = (quotas.hasBacklog(group.set()) ? backlogged : others).next();
    }
    return ofLatest;
  }

  @Override
  public @Nullable String cutOffReason(PolicyGroup group) {
    return special != null && special.group.equals(group) ? special.cutOffReason : null;
  }
}
