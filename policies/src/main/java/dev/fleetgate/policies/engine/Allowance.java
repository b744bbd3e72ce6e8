package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.budget.Steps;
import org.jspecify.annotations.Nullable;

/** How the steps of a pass are shared out among its policies. */
sealed interface Allowance {
  /** The steps for the next policy. */
  Steps next();

  /** Why there will be no further pass; null if there can be one. */
  @Nullable String excuse();

  /** All policies draw on one meter, and the pass ends when it runs out. */
  record Shared(Steps next) implements Allowance {
    @Override
    public @Nullable String excuse() {
      return null;
    }
  }

  /**
   * Each policy may use half of what is left, so that a costly one does not starve the cheap ones.
   */
  final class Last implements Allowance {
    private final String excuse;
    private long reserve;
    private Steps current = Steps.atMost(0);

    Last(long steps, String excuse) {
      this.reserve = steps;
      this.excuse = excuse;
    }

    @Override
    public Steps next() {
      long left = reserve + current.left();
      current = Steps.atMost(left / 2);
      reserve = left - left / 2;
      return current;
    }

    @Override
    public String excuse() {
      return excuse;
    }
  }
}
