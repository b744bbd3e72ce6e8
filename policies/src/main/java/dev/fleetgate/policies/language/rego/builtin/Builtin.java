package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import org.jspecify.annotations.Nullable;

/** A built-in function. */
public interface Builtin {
  /** The number of arguments, without the result. */
  int arity();

  /**
   * Whether its arguments alone decide its answer. One that is not pure reads the clock or a fact.
   * No value that depends on it may be worked out at load, or kept beyond the evaluation.
   */
  default boolean isPure() {
    return true;
  }

  /**
   * Null is undefined, which is also what any error of the function gives, such as an argument of
   * the wrong type. The array is neither changed nor kept.
   */
  @Nullable Value call(Value[] arguments, RegoMeter meter);

  default @Nullable Value call(Value argument, RegoMeter meter) {
    return call(new Value[] {argument}, meter);
  }

  default @Nullable Value call(Value first, Value second, RegoMeter meter) {
    return call(new Value[] {first, second}, meter);
  }

  /** How a function that is not pure is called. An interruption from the facts passes through. */
  default @Nullable Value call(Value[] arguments, RegoMeter meter, FactReader facts) {
    return call(arguments, meter);
  }

  /**
   * The same function, with the work on constant arguments, such as compiling a pattern, done now.
   * It is still called with all its arguments.
   *
   * @param constants one for each argument; null where it is not known at compile time
   */
  default Builtin specialize(@Nullable Value[] constants) {
    return this;
  }

  /** About how much memory {@link #specialize} has put into it. */
  default long bytesHeld() {
    return 0;
  }
}
