package dev.fleetgate.policies.rego.builtin;

import dev.fleetgate.policies.rego.value.Meter;
import dev.fleetgate.policies.rego.value.SetValue;
import dev.fleetgate.policies.value.Value;
import java.math.BigInteger;

/** Reads an argument as the type that a function needs, or throws {@link Undefined}. */
final class Operands {
  private Operands() {}

  static SetValue set(Value value) {
    if (value instanceof SetValue set) {
      return set;
    }
    throw new Undefined();
  }

  /** A whole number of any size, however it is spelt. */
  static BigInteger bigInteger(Value value, Meter meter) {
    WideFloat number = WideFloat.of(value, meter);
    Undefined.unless(number.isWhole());
    return number.truncate();
  }
}
