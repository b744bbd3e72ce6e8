package dev.fleetgate.policies.language.cel.eval;

import dev.fleetgate.policies.language.cel.runtime.CelArithmetic;
import dev.fleetgate.policies.language.cel.runtime.CelEquality;
import dev.fleetgate.policies.language.cel.runtime.CelMaps;
import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.CelOrdering;
import dev.fleetgate.policies.language.cel.runtime.CelSizes;
import dev.fleetgate.policies.language.cel.runtime.ErrorValue;
import dev.fleetgate.policies.language.cel.runtime.OpaqueValue;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;

/**
 * The operators that evaluate every operand, and then give the first error if there is one. Those
 * that are {@code sized} cost by the size of their operands. As in cel-go, that takes a checker
 * which knew the overload: on two {@code dyn} operands they cost 1.
 */
final class Operators {
  private Operators() {}

  record Not(CelNode operand) implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value value = frame.value(operand);
      frame.meter.charge(1);
      return value instanceof BoolValue bool
          ? BoolValue.of(!bool.value())
          : ErrorValue.unexpected(value);
    }
  }

  record Equals(boolean negated, CelNode left, CelNode right) implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value a = frame.value(left);
      Value b = frame.value(right);
      frame.meter.charge(CelSizes.comparisonCost(a, b, frame.meter));
      if (a instanceof ErrorValue || b instanceof ErrorValue) {
        return firstError(a, b);
      }
      if (!isJson(a) && a instanceof OpaqueValue opaque && !b.isNull() && !opaque.canEqual(b)) {
        return negated ? BoolValue.TRUE : ErrorValue.NO_SUCH_OVERLOAD;
      }
      return BoolValue.of(CelEquality.equal(a, b, frame.meter) != negated);
    }

    /** Spares the common operands a test for an interface, which is slow when it fails. */
    private static boolean isJson(Value value) {
      return value instanceof StringValue
          || value instanceof BoolValue
          || value instanceof IntValue;
    }
  }

  /** Holds if the order of the operands (-1, 0 or 1) is within the bounds. */
  record Relation(
      String function, int lowest, int highest, boolean sized, CelNode left, CelNode right)
      implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value a = frame.value(left);
      Value b = frame.value(right);
      frame.meter.charge(sized ? CelSizes.comparisonCost(a, b, frame.meter) : 1);
      int order = CelOrdering.compare(a, b, frame.meter);
      if (order != CelOrdering.UNORDERED) {
        return BoolValue.of(order >= lowest && order <= highest);
      }
      if (!CelOrdering.isOrdered(a) && !(a instanceof ErrorValue || b instanceof ErrorValue)) {
        return new ErrorValue("no such overload: " + function);
      }
      return CelOrdering.isNumber(a) && CelOrdering.isNumber(b)
          ? new ErrorValue("NaN values cannot be ordered")
          : firstError(a, b);
    }
  }

  record Calculation(CelArithmetic operator, boolean sized, CelNode left, CelNode right)
      implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value a = frame.value(left);
      Value b = frame.value(right);
      CelMeter meter = frame.meter;
      meter.charge(
          sized
              ? CelSizes.traversalCost(CelSizes.forCost(a, meter) + CelSizes.forCost(b, meter))
              : 1);
      return a instanceof ErrorValue || b instanceof ErrorValue
          ? firstError(a, b)
          : operator.apply(a, b, meter);
    }
  }

  record In(boolean sized, CelNode item, CelNode container) implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value a = frame.value(item);
      Value b = frame.value(container);
      frame.meter.charge(sized ? CelSizes.forCost(b, frame.meter) : 1);
      if (a instanceof ErrorValue) {
        return a;
      }
      if (b instanceof ListValue list) {
        return BoolValue.of(CelEquality.contains(list, a, frame.meter));
      }
      return CelMaps.isMap(b)
          ? BoolValue.of(CelMaps.get(b, a, frame.meter) != null)
          : ErrorValue.unexpected(b);
    }
  }

  /** {@code in} a literal list of scalars, given as the keys of a map. It is free. */
  record InConstants(CelNode item, Value members) implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value value = frame.value(item);
      return value instanceof ErrorValue
          ? value
          : BoolValue.of(CelMaps.get(members, value, frame.meter) != null);
    }
  }

  private static Value firstError(Value left, Value right) {
    return left instanceof ErrorValue ? left : ErrorValue.unexpected(right);
  }
}
