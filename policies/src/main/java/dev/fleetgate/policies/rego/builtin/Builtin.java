package dev.fleetgate.policies.rego.builtin;

import dev.fleetgate.policies.rego.value.Meter;
import dev.fleetgate.policies.value.Value;
import org.jspecify.annotations.Nullable;

/** A built-in function. The same arguments always give the same answer. */
public interface Builtin {
  /** The number of arguments, without the result. */
  int arity();

  /**
   * Null is undefined, which is also what any error of the function gives, such as an argument of
   * the wrong type. The array is neither changed nor kept.
   */
  @Nullable Value call(Value[] arguments, Meter meter);

  /**
   * The same function, with the work on constant arguments, such as compiling a pattern, done now.
   * It is still called with all its arguments.
   *
   * @param constants one for each argument; null where it is not known at compile time
   */
  default Builtin specialize(@Nullable Value[] constants) {
    return this;
  }
}
