package dev.fleetgate.policies.dialect.kyverno.pattern;

import org.jspecify.annotations.Nullable;

/** What a pattern says of an object. */
public final class PatternResult {
  static final PatternResult PASSED = new PatternResult(Outcome.PASS, null);

  /** Kyverno's four results. */
  public enum Outcome {
    PASS,
    FAIL,
    /** A conditional or global anchor is unmet, so the pattern does not apply. */
    SKIP,
    /** A mismatch to which Kyverno gives no path. */
    ERROR
  }

  private final Outcome outcome;
  private final @Nullable PatternMismatch mismatch;

  PatternResult(Outcome outcome, @Nullable PatternMismatch mismatch) {
    this.outcome = outcome;
    this.mismatch = mismatch;
  }

  public Outcome outcome() {
    return outcome;
  }

  public boolean passed() {
    return outcome == Outcome.PASS;
  }

  /** Where the object fails, such as {@code /spec/hostNetwork/}; empty for any other outcome. */
  public String path() {
    return outcome == Outcome.FAIL && mismatch != null ? String.valueOf(mismatch.path()) : "";
  }

  /** The reason in Kyverno's words, which may quote the object; empty for a pass. */
  public String message() {
    return mismatch == null ? "" : mismatch.message().get();
  }
}
