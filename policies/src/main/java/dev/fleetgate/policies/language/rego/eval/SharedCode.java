package dev.fleetgate.policies.language.rego.eval;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.Value;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A specialized rule or function, whose value its arguments and the review decide. Equal code is
 * one object, in whichever templates it stands, so its results can be found by identity.
 */
public final class SharedCode {
  private static final Interner<SharedCode> ALL = Interners.newWeakInterner();
  private static final int RUNS_BEFORE_RETRY = 1_000_000;

  private final List<Object> signature;
  private final int hash;
  private final int slots;
  private final long saved;
  private final RegoNode code;

  private volatile @Nullable RegoNode compiled;

  /** Threads may lose each other's counts, which only delays the compiling. */
  private int runs;

  private SharedCode(List<Object> signature, int slots, long saved, RegoNode code) {
    this.signature = signature;
    this.hash = signature.hashCode();
    this.slots = slots;
    this.saved = saved;
    this.code = code;
  }

  /**
   * The one object for this code, whose frame starts with the arguments.
   *
   * @param signature is equal only for code that does the same
   * @param saved the work of the definitions that specializing dropped
   */
  public static SharedCode of(List<Object> signature, int slots, long saved, RegoNode code) {
    return ALL.intern(new SharedCode(signature, slots, saved, code));
  }

  public RegoNode code() {
    return code;
  }

  /** The array of arguments is not changed. */
  @Nullable Value run(Value[] arguments, RegoMeter meter, EvalContext context) {
    RegoNode fast = compiled;
    if (fast == null && ++runs >= context.results.limits.runsBeforeCompiling(hash)) {
      fast = compile(arguments.length, context.results.limits);
    }
    meter.work(1, saved);
    Value value =
        fast == null
            ? code.evaluate(new RegoFrame(Arrays.copyOf(arguments, slots), meter, context))
            : fast.evaluate(new RegoFrame(arguments, meter, context));
    if (value instanceof ObjectDraft.Conflicted conflicted) {
      throw conflicted.conflict();
    }
    return value;
  }

  private @Nullable RegoNode compile(int arity, BytecodeLimits limits) {
    // If it cannot be compiled now, the next try is far off. Other threads go on meanwhile.
    runs = -RUNS_BEFORE_RETRY;
    RegoNode fast = BytecodeCompiler.compile(code, arity, limits);
    if (fast != null) {
      compiled = fast;
    }
    return fast;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof SharedCode that
            && hash == that.hash
            && slots == that.slots
            && saved == that.saved
            && signature.equals(that.signature));
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
