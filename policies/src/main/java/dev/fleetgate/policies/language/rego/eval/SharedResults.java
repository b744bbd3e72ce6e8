package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What shared code has given for one review. A reused result counts against the budget as if it had
 * been computed again. For one thread.
 */
@SuppressWarnings("ReferenceEquality") // Equal values may differ in spelling, and take time.
final class SharedResults {
  static final Value[] NO_ARGUMENTS = {};

  /** A power of two. A call takes the place of an earlier one, so no input can make a chain. */
  private static final int CALLS = 128;

  /** Longer strings are told apart by identity, as collections are. */
  private static final int MAX_COMPARED_LENGTH = 128;

  private static final class Rule {
    final @Nullable Value value;
    final long work;

    /** An evaluation pays for a rule once. */
    RegoMeter paidBy;

    Rule(@Nullable Value value, long work, RegoMeter paidBy) {
      this.value = value;
      this.work = work;
      this.paidBy = paidBy;
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Call(SharedCode code, Value[] arguments, @Nullable Value value, long work) {}

  final BytecodeLimits limits;
  private @Nullable IdentityHashMap<SharedCode, Rule> rules;
  private @Nullable Call @Nullable [] calls;

  SharedResults(BytecodeLimits limits) {
    this.limits = limits;
  }

  @Nullable Value rule(SharedCode code, RegoFrame caller) {
    if (rules == null) {
      rules = new IdentityHashMap<>();
    }
    RegoMeter meter = caller.meter;
    Rule known = rules.get(code);
    if (known == null) {
      long before = meter.workDone();
      Value value = code.run(NO_ARGUMENTS, meter, caller.context);
      known = new Rule(value, meter.workDone() - before, meter);
      rules.put(code, known);
    } else if (known.paidBy != meter) {
      meter.spend(known.work);
      known.paidBy = meter;
    }
    return known.value;
  }

  @Nullable Value call(SharedCode code, Value[] arguments, RegoFrame caller) {
    if (calls == null) {
      calls = new Call[CALLS];
    }
    int place = placeOf(code, arguments);
    Call known = calls[place];
    if (known != null && known.code == code && same(known.arguments, arguments)) {
      caller.meter.spend(known.work);
      return known.value;
    }
    long before = caller.meter.workDone();
    Value value = code.run(arguments, caller.meter, caller.context);
    calls[place] = new Call(code, arguments, value, caller.meter.workDone() - before);
    return value;
  }

  private static int placeOf(SharedCode code, Value[] arguments) {
    int hash = code.hashCode();
    for (Value argument : arguments) {
      hash =
          31 * hash
              + (isCompared(argument) ? argument.hashCode() : System.identityHashCode(argument));
    }
    return ((hash * 0x9E3779B9) >>> 16) & (CALLS - 1);
  }

  private static boolean same(Value[] earlier, Value[] arguments) {
    for (int i = 0; i < arguments.length; i++) {
      if (earlier[i] != arguments[i]
          && !(isCompared(arguments[i]) && arguments[i].equals(earlier[i]))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isCompared(Value value) {
    return value instanceof StringValue text
        ? text.value().length() <= MAX_COMPARED_LENGTH
        : value instanceof IntValue;
  }
}
