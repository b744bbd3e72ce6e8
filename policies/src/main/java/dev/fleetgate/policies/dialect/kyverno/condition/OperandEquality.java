package dev.fleetgate.policies.dialect.kyverno.condition;

import dev.fleetgate.policies.dialect.kyverno.pattern.Measures;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.math.BigDecimal;

/** Whether a key equals a value. The key's type decides how they are compared. */
enum OperandEquality {
  SAME,
  DIFFERENT,
  /** Neither {@code Equals} nor {@code NotEquals} holds. */
  NEITHER;

  static OperandEquality of(Value key, Value value, Steps steps) {
    if (key.isNull()) {
      return NEITHER;
    } else if (key instanceof StringValue text) {
      return ofText(text, value, steps);
    } else if (isNumber(key)) {
      return sameIf(OperandOrder.number(key, steps) == OperandOrder.number(value, steps));
    }
    return sameIf(deeplyEqual(key, value, steps));
  }

  private static OperandEquality ofText(StringValue key, Value value, Steps steps) {
    double order = OperandOrder.ifOneIsDuration(key, value, steps);
    if (!Double.isNaN(order)) {
      return sameIf(order == 0);
    }
    if (!(value instanceof StringValue text)) {
      return DIFFERENT;
    }
    BigDecimal left = text.value().isEmpty() ? null : Measures.quantity(key.value(), steps);
    if (left == null) {
      return sameIf(Wildcard.matches(text.value(), key.value(), steps::take));
    }
    BigDecimal right = Measures.quantity(text.value(), steps);
    return right == null ? NEITHER : sameIf(left.compareTo(right) == 0);
  }

  private static boolean deeplyEqual(Value left, Value right, Steps steps) {
    steps.take(1 + left.text().length() / 10);
    if (left instanceof ListValue list && right instanceof ListValue other) {
      boolean equal = list.size() == other.size();
      for (int i = 0; equal && i < list.size(); i++) {
        equal = deeplyEqual(list.get(i), other.get(i), steps);
      }
      return equal;
    } else if (left instanceof MapValue map && right instanceof MapValue other) {
      boolean equal = map.size() == other.size();
      for (int i = 0; equal && i < map.size(); i++) {
        steps.take(map.keyAt(i).length() / 10);
        Value member = other.get(map.keyAt(i));
        equal = member != null && deeplyEqual(map.valueAt(i), member, steps);
      }
      return equal;
    }
    return (isNumber(left) && isNumber(right))
        ? OperandOrder.number(left, steps) == OperandOrder.number(right, steps)
        : left.equals(right);
  }

  private static boolean isNumber(Value value) {
    return value instanceof IntValue || value instanceof DoubleValue;
  }

  private static OperandEquality sameIf(boolean equal) {
    return equal ? SAME : DIFFERENT;
  }
}
