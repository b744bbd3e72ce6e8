package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.budget.Steps;

/** How the steps of a pass are shared out among policies. */
sealed interface Allowance {
  /** The steps for the next policy. */
  Steps next();

  /** All policies draw on one meter. */
  record Shared(Steps next) implements Allowance {}

  /**
   * Each policy may use half of what is left, so that a costly one does not starve the cheap ones.
   */
  final class Halving implements Allowance {
    private long reserve;
    private Steps current = Steps.atMost(0);

    Halving(long steps) {
      this.reserve = steps;
    }

    @Override
    public Steps next() {
      long left = reserve + current.left();
      current = Steps.atMost(left / 2);
      reserve = left - left / 2;
      return current;
    }
  }
}
