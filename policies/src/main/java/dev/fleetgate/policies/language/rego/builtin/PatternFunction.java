package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.regex.InvalidRegex;
import dev.fleetgate.policies.support.regex.OversizedRegex;
import dev.fleetgate.policies.support.regex.Regex;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A function that works with a regular expression made from some of its arguments. If those are
 * constants it is compiled with the policy, and otherwise paid for once in an evaluation.
 *
 * @param inputs the positions of the arguments that the pattern is made from
 */
record PatternFunction(int arity, List<Integer> inputs, Source source, Search search)
    implements Builtin {
  private static final int BYTES_PER_WEIGHT = 32;

  /** A pattern that expands more is left to the shared cache, which has a bound. */
  private static final int STEPS_PER_CHARACTER = 200;

  interface Source {
    String pattern(Value[] arguments, RegoMeter meter);
  }

  interface Search {
    Value apply(Regex regex, Value[] arguments, RegoMeter meter);
  }

  @Override
  public @Nullable Value call(Value[] arguments, RegoMeter meter) {
    try {
      return search.apply(compile(source.pattern(arguments, meter), meter), arguments, meter);
    } catch (Undefined error) {
      meter.work(Undefined.STEPS);
      return null;
    }
  }

  @Override
  public Builtin specialize(@Nullable Value[] constants) {
    if (inputs.stream().anyMatch(position -> constants[position] == null)) {
      return this;
    }
    Value[] known = new Value[arity];
    Arrays.setAll(known, i -> Objects.requireNonNullElse(constants[i], NullValue.NULL));
    long length = Arrays.stream(known).mapToLong(constant -> constant.text().length()).sum();
    RegoMeter unshared = new RegoMeter(Steps.atMost(STEPS_PER_CHARACTER * (5 + length)));
    try {
      Regex regex = compile(source.pattern(known, unshared), unshared);
      return new Compiled(
          new BuiltinTable.Plain(
              arity, (arguments, meter) -> search.apply(regex, arguments, meter)),
          (long) BYTES_PER_WEIGHT * regex.weight());
    } catch (Undefined | BudgetExceeded | Steps.Exhausted unsuitable) {
      // A fault is to show only if the call is reached.
      return this;
    }
  }

  private record Compiled(BuiltinTable.Plain search, long bytesHeld) implements Builtin {
    @Override
    public int arity() {
      return search.arity();
    }

    @Override
    public @Nullable Value call(Value[] arguments, RegoMeter meter) {
      return search.call(arguments, meter);
    }
  }

  static Regex compile(String pattern, RegoMeter meter) {
    meter.scan(pattern.length());
    try {
      return meter.once(
          pattern,
          Regex.class,
          () -> {
            Regex regex = Regex.cachedAtFullCost(pattern, meter);
            meter.allocate((long) BYTES_PER_WEIGHT * regex.weight());
            return regex;
          });
    } catch (InvalidRegex invalid) {
      throw Undefined.after(meter);
    } catch (OversizedRegex oversized) {
      throw new BudgetExceeded(oversized.reason());
    }
  }
}
