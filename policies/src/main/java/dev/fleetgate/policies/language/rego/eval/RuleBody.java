package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.model.value.StringValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run of checks, and then perhaps a fork, which holds the rest of the body. */
public final class RuleBody {
  private static final Sink FIRST = frame -> true;

  /** Takes a solution, which is in the frame's slots. True ends the search. */
  public interface Sink {
    boolean accept(RegoFrame frame);
  }

  /** A step that may have many solutions. True if the sink ended the search. */
  public interface Fork {
    boolean solve(RegoFrame frame, Sink sink);
  }

  /** An unrolled loop: the solutions of each body in turn. */
  public record Alternatives(List<RuleBody> bodies) implements Fork {
    @Override
    public boolean solve(RegoFrame frame, Sink sink) {
      for (int i = 0; i < bodies.size(); i++) {
        if (bodies.get(i).solve(frame, sink)) {
          return true;
        }
      }
      return false;
    }
  }

  private final BodyStep[] checks;
  private final @Nullable Fork fork;
  private final long saved;

  public RuleBody(List<BodyStep> checks, @Nullable Fork fork) {
    this(checks, fork, 0);
  }

  /** {@code saved} is the work that specializing took out of it, which still uses the budget. */
  public RuleBody(List<BodyStep> checks, @Nullable Fork fork, long saved) {
    this.checks = checks.toArray(new BodyStep[0]);
    this.fork = fork;
    this.saved = saved;
  }

  public List<BodyStep> checks() {
    return List.of(checks);
  }

  public @Nullable Fork fork() {
    return fork;
  }

  public long saved() {
    return saved;
  }

  /** Gives each solution to the sink; true if the sink ended the search. */
  boolean solve(RegoFrame frame, Sink sink) {
    return passes(frame) && (fork == null ? sink.accept(frame) : fork.solve(frame, sink));
  }

  /** Stops at the first solution, and leaves it in the slots. */
  boolean holds(RegoFrame frame) {
    return passes(frame) && (fork == null || fork.solve(frame, FIRST));
  }

  private boolean passes(RegoFrame frame) {
    frame.meter.work(1L + checks.length, saved);
    for (BodyStep check : checks) {
      if (!holds(check, frame)) {
        return false;
      }
    }
    return true;
  }

  /** As in {@link RegoFrame#value}. */
  private static boolean holds(BodyStep check, RegoFrame frame) {
    if (check instanceof BodyStep.Bind bind) {
      return bind.holds(frame);
    } else if (check instanceof BodyStep.Equal equal) {
      return equal.holds(frame);
    }
    return check instanceof BodyStep.Truth truth ? truth.holds(frame) : check.holds(frame);
  }

  Choices.@Nullable Guard guard() {
    if (checks.length == 0 || !(checks[0] instanceof BodyStep.Equal equal)) {
      return null;
    }
    Choices.Guard guard = guard(equal.left(), equal.right());
    return guard != null ? guard : guard(equal.right(), equal.left());
  }

  private static Choices.@Nullable Guard guard(RegoNode one, RegoNode other) {
    return one instanceof RegoNode.Slot slot
            && other instanceof RegoNode.Constant constant
            && constant.value() instanceof StringValue text
        ? new Choices.Guard(slot.index(), text.value())
        : null;
  }

  /** Whether its last step is {@link BodyStep#FAIL}. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isDead() {
    return checks.length > 0 && checks[checks.length - 1] == BodyStep.FAIL;
  }

  boolean forks() {
    return fork != null;
  }

  public boolean isEmpty() {
    return checks.length == 0 && fork == null;
  }
}
