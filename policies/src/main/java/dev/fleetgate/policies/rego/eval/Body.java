package dev.fleetgate.policies.rego.eval;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run of checks, and then perhaps a fork, which holds the rest of the body. */
public final class Body {
  private static final Sink FIRST = frame -> true;

  /** Takes a solution, which is in the frame's slots. True ends the search. */
  public interface Sink {
    boolean accept(Frame frame);
  }

  /** A step that may have many solutions. True if the sink ended the search. */
  public interface Fork {
    boolean solve(Frame frame, Sink sink);
  }

  private final Check[] checks;
  private final @Nullable Fork fork;

  public Body(List<Check> checks, @Nullable Fork fork) {
    this.checks = checks.toArray(new Check[0]);
    this.fork = fork;
  }

  /** Gives each solution to the sink; true if the sink ended the search. */
  boolean solve(Frame frame, Sink sink) {
    return passes(frame) && (fork == null ? sink.accept(frame) : fork.solve(frame, sink));
  }

  /** Stops at the first solution, and leaves it in the slots. */
  boolean holds(Frame frame) {
    return passes(frame) && (fork == null || fork.solve(frame, FIRST));
  }

  private boolean passes(Frame frame) {
    frame.meter.work(1L + checks.length);
    for (Check check : checks) {
      if (!check.holds(frame)) {
        return false;
      }
    }
    return true;
  }

  boolean forks() {
    return fork != null;
  }

  public boolean isEmpty() {
    return checks.length == 0 && fork == null;
  }
}
