package dev.fleetgate.gateway.evaluation;

import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Outcome;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Takes a request to its decision on a thread that may block, as audits, replays and tests do.
 * {@link PendingEvaluation} does the same for admission.
 */
public final class EngineDriver {
  /**
   * Enough for the 28 authorization checks, one after another, that a policy's cost budget allows.
   */
  static final int MAX_ROUNDS = 40;

  static final String TOO_MANY_ROUNDS = "more than " + MAX_ROUNDS + " rounds of lookups";

  private static final Duration PER_ATTEMPT = Duration.ofSeconds(30);

  private EngineDriver() {}

  /**
   * Throws {@link CancellationException} if the thread is interrupted.
   *
   * @param fetch returns when the input's facts have these keys
   */
  public static Decision decide(
      Engine engine, EvaluationInput input, Consumer<Set<FactKey>> fetch) {
    return decide(engine, input, fetch, EngineDriver::steps);
  }

  /** With these steps for each attempt. */
  public static Decision decide(
      Engine engine, EvaluationInput input, Consumer<Set<FactKey>> fetch, Supplier<Steps> budget) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Steps steps = budget.get();
      Outcome outcome = engine.attempt(input, steps, steps);
      if (outcome instanceof Decision decision) {
        return decision;
      }
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      if (!(outcome instanceof Outcome.Needs needs)) {
        return engine.conclude(input, 0, "it takes more than " + PER_ATTEMPT.toSeconds() + " s");
      }
      fetch.accept(needs.keys());
    }
    return engine.conclude(input, 0, "the policies need " + TOO_MANY_ROUNDS);
  }

  /** For one run of the policies, such as an attempt, a redaction or an explanation. */
  public static Steps steps() {
    Deadline deadline = Deadline.in(PER_ATTEMPT);
    return Steps.whileTrue(() -> !deadline.passed() && !Thread.currentThread().isInterrupted());
  }
}
