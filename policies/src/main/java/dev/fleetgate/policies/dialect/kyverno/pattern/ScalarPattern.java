package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.GoNumbers;
import java.util.OptionalLong;

/** A pattern for one value, which does not look inside a map or a list. */
public interface ScalarPattern {
  boolean matches(Value value, Steps steps);

  /** A map matches any map, and a list matches nothing. */
  static ScalarPattern compile(Value pattern, Steps steps) {
    if (pattern instanceof StringValue text) {
      return new TextPattern(text.value(), steps);
    } else if (pattern instanceof IntValue number) {
      return (value, later) -> isInteger(value, number.value(), later);
    } else if (pattern instanceof DoubleValue number) {
      return (value, later) -> isNumber(value, number.value(), later);
    } else if (pattern instanceof BoolValue) {
      return (value, later) -> pattern.equals(value);
    } else if (pattern instanceof MapValue) {
      return (value, later) -> value instanceof MapValue;
    }
    return (value, later) -> pattern.isNull() && isZero(value);
  }

  private static boolean isInteger(Value value, long wanted, Steps steps) {
    if (value instanceof StringValue text) {
      steps.take(text.value().length() / 10);
      return GoNumbers.parseInt(text.value()).equals(OptionalLong.of(wanted));
    }
    return value instanceof IntValue number
        ? number.value() == wanted
        : isNumber(value, (double) wanted, steps);
  }

  private static boolean isNumber(Value value, double wanted, Steps steps) {
    if (value instanceof StringValue text) {
      steps.take(10L + text.value().length());
      return GoNumbers.parseFloat(text.value()).orElse(Double.NaN) == wanted;
    }
    return value instanceof IntValue whole
        ? (double) whole.value() == wanted
        : value instanceof DoubleValue real && real.value() == wanted;
  }

  private static boolean isZero(Value value) {
    return value.isNull()
        || value == BoolValue.FALSE
        || (value instanceof StringValue text && text.value().isEmpty())
        || (value instanceof IntValue whole && whole.value() == 0)
        || (value instanceof DoubleValue real && real.value() == 0);
  }
}
