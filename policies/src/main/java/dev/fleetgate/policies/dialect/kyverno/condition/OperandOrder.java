package dev.fleetgate.policies.dialect.kyverno.condition;

import com.google.common.math.LongMath;
import dev.fleetgate.policies.dialect.kyverno.pattern.Measures;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.GoNumbers;
import dev.fleetgate.policies.support.golang.SemanticVersion;
import java.math.BigDecimal;
import java.util.OptionalLong;

/**
 * Orders a key and a value. Each method gives -1, 0 or 1, or NaN if the two have no order, so that
 * every comparison of the result with zero is false.
 */
final class OperandOrder {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private OperandOrder() {}

  /** As durations, else as quantities, else as numbers, else as semantic versions. */
  static double of(Value key, Value value, Steps steps) {
    double order = ifOneIsDuration(key, value, steps);
    if (!Double.isNaN(order)) {
      return order;
    }
    boolean texts = key instanceof StringValue && value instanceof StringValue;
    BigDecimal left = texts ? Measures.quantity(key.text(), steps) : null;
    BigDecimal right = left == null ? null : Measures.quantity(value.text(), steps);
    if (left != null && right != null) {
      return left.compareTo(right);
    }
    double number = number(key, steps);
    if (!Double.isNaN(number)) {
      double other = number(value, steps);
      if (Double.isNaN(other)) {
        return ifOneIsDuration(new DoubleValue(number), value, steps);
      }
      return number == other ? 0 : Math.signum(number - other);
    }
    return texts ? ofVersions(key.text(), value.text(), steps) : Double.NaN;
  }

  /** A number counts as whole seconds. */
  static double ofDurations(Value key, Value value, Steps steps) {
    OptionalLong left = nanos(key, steps);
    OptionalLong right = left.isEmpty() ? left : nanos(value, steps);
    return right.isEmpty() ? Double.NaN : Long.compare(left.getAsLong(), right.getAsLong());
  }

  /** As {@link #ofDurations}, but not for two numbers, and "0" is no duration here. */
  static double ifOneIsDuration(Value key, Value value, Steps steps) {
    boolean numbers = !(key instanceof StringValue || value instanceof StringValue);
    return numbers || key.text().equals("0") || value.text().equals("0")
        ? Double.NaN
        : ofDurations(key, value, steps);
  }

  /** A number, or a string that holds one; otherwise NaN. */
  static double number(Value value, Steps steps) {
    if (value instanceof StringValue text) {
      steps.take(10L + text.value().length());
      return GoNumbers.parseFloat(text.value()).orElse(Double.NaN);
    } else if (value instanceof IntValue whole) {
      return (double) whole.value();
    }
    return value instanceof DoubleValue real ? real.value() : Double.NaN;
  }

  /** Kyverno's count wraps around beyond 292 years, where this one stops. */
  private static OptionalLong nanos(Value value, Steps steps) {
    if (value instanceof StringValue text) {
      return Measures.duration(text.value(), steps);
    }
    double seconds = number(value, steps);
    return Double.isNaN(seconds)
        ? OptionalLong.empty()
        : OptionalLong.of(LongMath.saturatedMultiply((long) seconds, NANOS_PER_SECOND));
  }

  private static double ofVersions(String key, String value, Steps steps) {
    steps.take(20 + 2L * (key.length() + value.length()));
    SemanticVersion left = SemanticVersion.parse(key);
    SemanticVersion right = left == null ? null : SemanticVersion.parse(value);
    return left == null || right == null ? Double.NaN : Integer.signum(left.compareTo(right));
  }
}
