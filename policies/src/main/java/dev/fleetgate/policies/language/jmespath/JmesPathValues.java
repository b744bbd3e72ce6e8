package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoBytes;
import java.util.List;

/** Truth, equality and numbers. In Kyverno every number is a double. */
final class JmesPathValues {
  /** Up to here a double holds every integer. */
  private static final double EXACT = 0x1p53;

  private JmesPathValues() {}

  static boolean isTrue(Value value) {
    if (value instanceof ListValue list) {
      return list.size() > 0;
    } else if (value instanceof MapValue map) {
      return map.size() > 0;
    } else if (value instanceof StringValue text) {
      return !text.value().isEmpty();
    }
    return value != BoolValue.FALSE && !value.isNull();
  }

  static boolean isNumber(Value value) {
    return value instanceof IntValue || value instanceof DoubleValue;
  }

  static double toDouble(Value number) {
    return number instanceof IntValue whole
        ? (double) whole.value()
        : ((DoubleValue) number).value();
  }

  /** A whole number is an integer, as it is once Kyverno has written it into an object. */
  static Value number(double value) {
    boolean negativeZero = value == 0 && 1 / value < 0;
    return value == Math.rint(value) && Math.abs(value) <= EXACT && !negativeZero
        ? IntValue.of((long) value)
        : new DoubleValue(value);
  }

  static Value list(List<Value> items, JmesPathContext context) {
    context.allocateItems(items.size());
    return ListValue.copyOf(items);
  }

  /** Throws {@link JacksonException}. */
  static Value parseJson(String text) {
    return Json.parse(GoBytes.wellFormed(text));
  }

  /** Pays for {@link MapValue#positionOfRank}. */
  static void payForOrder(MapValue map, JmesPathContext context) {
    long characters = 0;
    for (int i = 0; i < map.size(); i++) {
      characters += 16 + map.keyAt(i).length();
    }
    context.scan(characters * (Integer.SIZE - Integer.numberOfLeadingZeros(map.size())));
  }

  static String typeName(Value value) {
    if (value instanceof StringValue) {
      return "string";
    } else if (value instanceof ListValue) {
      return "array";
    } else if (value instanceof MapValue) {
      return "object";
    }
    return isNumber(value) ? "number" : value.isNull() ? "null" : "boolean";
  }

  static boolean equal(Value left, Value right, JmesPathContext context) {
    return equal(left, right, context, 0);
  }

  private static boolean equal(Value left, Value right, JmesPathContext context, int depth) {
    context.descend(depth);
    if (left instanceof StringValue first && right instanceof StringValue second) {
      context.work(Math.min(first.value().length(), second.value().length()) / 64);
      return first.equals(second);
    } else if (left instanceof ListValue first && right instanceof ListValue second) {
      boolean same = first.size() == second.size();
      for (int i = 0; same && i < first.size(); i++) {
        same = equal(first.get(i), second.get(i), context, depth + 1);
      }
      return same;
    } else if (left instanceof MapValue first && right instanceof MapValue second) {
      boolean same = first.size() == second.size();
      for (int i = 0; same && i < first.size(); i++) {
        context.scan(first.keyAt(i).length());
        Value other = second.get(first.keyAt(i));
        same = other != null && equal(first.valueAt(i), other, context, depth + 1);
      }
      return same;
    }
    return (isNumber(left) && isNumber(right))
        ? toDouble(left) == toDouble(right)
        : left.equals(right);
  }
}
