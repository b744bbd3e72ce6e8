package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.Exported;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One {@code input.review}, with what the programs that judge it share. For one thread. */
@Exported
public final class SharedReview {
  /**
   * Specialized code is charged roughly what the plain code would be, and gets a fiftieth of the
   * budget. So what it finishes, the plain code would finish too. A step pays for at most 16 bytes,
   * so that holds for memory as well.
   */
  private static final long MAX_WORK = RegoMeter.WORK / 50;

  /** The results are dropped once they have cost so much, which bounds their memory at 4 MiB. */
  private static final long MAX_WORK_KEPT = 256 << 10;

  private final BytecodeLimits limits;
  private final EvalContext context;
  private long workKept;

  public SharedReview(Value review) {
    this(review, BytecodeLimits.DEFAULT);
  }

  /** With no bound on classes. With zero runs, all code is bytecode from the start. */
  public SharedReview(Value review, int runsBeforeBytecode) {
    this(review, new BytecodeLimits(runsBeforeBytecode, Long.MAX_VALUE));
  }

  private SharedReview(Value review, BytecodeLimits limits) {
    this.limits = limits;
    this.context = EvalContext.of(review);
    dropResults();
  }

  private void dropResults() {
    context.results = new SharedResults(limits);
    workKept = 0;
  }

  /**
   * What {@link RegoQuery#members} gives for the code's value. Null if it meets a conflict or needs
   * much work: the plain program must then decide, so that errors and limits are always its own.
   */
  public @Nullable List<Value> members(SharedCode entry, Steps steps) {
    RegoMeter meter = new RegoMeter(steps, MAX_WORK);
    try {
      Value document = entry.run(SharedResults.NO_ARGUMENTS, meter, context);
      return RegoQuery.members(document, meter);
    } catch (Conflict | BudgetExceeded undecided) {
      return null;
    } finally {
      workKept += meter.workDone();
      if (workKept > MAX_WORK_KEPT) {
        dropResults();
      }
    }
  }
}
