package dev.fleetgate.policies.language.cel.eval;

import dev.fleetgate.policies.language.cel.runtime.ErrorValue;
import dev.fleetgate.policies.language.cel.runtime.OptionalValue;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;

/** The operators that need not evaluate every operand. None has a cost of its own. */
final class LogicalOperators {
  private LogicalOperators() {}

  /** {@code &&} or {@code ||}. The decisive value wins over an error on either side. */
  record Junction(BoolValue decisive, CelNode left, CelNode right) implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value first = frame.value(left);
      return first == decisive ? first : join(decisive, first, frame.value(right));
    }

    /** The outcome when the first operand was not decisive. */
    static Value join(BoolValue decisive, Value first, Value second) {
      if (second == decisive) {
        return second;
      }
      if (!(first instanceof BoolValue)) {
        return ErrorValue.unexpected(first);
      }
      return second instanceof BoolValue ? second : ErrorValue.unexpected(second);
    }
  }

  record Conditional(CelNode condition, CelNode whenTrue, CelNode whenFalse) implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value value = frame.value(condition);
      if (value == BoolValue.TRUE) {
        return frame.value(whenTrue);
      }
      return value == BoolValue.FALSE ? frame.value(whenFalse) : ErrorValue.unexpected(value);
    }
  }

  /** {@code or}, or {@code orValue} if it unwraps. What is not an optional passes through. */
  record Fallback(CelNode first, CelNode alternative, boolean unwraps) implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value value = frame.value(first);
      if (!(value instanceof OptionalValue optional)) {
        return value;
      }
      if (optional.value() == null) {
        return frame.value(alternative);
      }
      return unwraps ? optional.value() : optional;
    }
  }
}
