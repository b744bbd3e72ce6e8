package dev.fleetgate.policies.support.budget;

/** Ends an evaluation that is over its own budget. Nothing inside the evaluation may catch it. */
public final class BudgetExceeded extends RuntimeException {
  public BudgetExceeded(String what) {
    super("the evaluation budget ran out: " + what, null, false, false);
  }
}
