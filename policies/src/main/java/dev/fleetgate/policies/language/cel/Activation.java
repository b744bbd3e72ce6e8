package dev.fleetgate.policies.language.cel;

import dev.fleetgate.policies.language.cel.eval.CelFrame;
import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.ErrorValue;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.language.cel.runtime.LimitExceeded;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;

/** One group of expressions that share lazy variables and a cost budget. Used on one thread. */
public final class Activation {
  public static final long POLICY_BUDGET = 10_000_000;
  public static final long MATCH_CONDITIONS_BUDGET = 2_500_000;

  private final CelMeter meter;
  private final CelFrame frame;

  public Activation(Inputs inputs, long costBudget, Steps steps) {
    this.meter = new CelMeter(costBudget, steps);
    this.frame = new CelFrame(inputs, meter);
  }

  /** An interruption from the inputs or the steps passes through. */
  public CelResult evaluate(Expression expression) {
    long memory = meter.memoryMark();
    CelResult result = run(expression);
    if (!(result instanceof CelResult.Ok ok) || ok.value() instanceof BoolValue) {
      meter.release(memory);
    }
    meter.settle();
    return meter.remainingBudget() < 0 ? new CelResult.OutOfBudget() : result;
  }

  /** Negative once the budget has run out. */
  public long remainingBudget() {
    return meter.remainingBudget();
  }

  private CelResult run(Expression expression) {

    try {
      Value value = expression.program().run(frame);
      if (value instanceof ErrorValue error) {
        return failed(expression, error.message());
      }
      return new CelResult.Ok(expression.kind().conversion().apply(value, meter));
    } catch (LimitExceeded limit) {
      return failed(expression, limit.reason());
    } catch (EvaluationException refusedPatch) {
      return new CelResult.Failed(refusedPatch.reason());
    }
  }

  private static CelResult failed(Expression expression, String cause) {
    return new CelResult.Failed(errorPrefix(expression) + cause);
  }

  static String errorPrefix(Expression expression) {
    return "expression '" + expression.source() + "' resulted in error: ";
  }
}
