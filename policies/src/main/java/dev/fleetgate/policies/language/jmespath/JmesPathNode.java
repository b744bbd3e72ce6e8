package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ExtensionValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;

/**
 * A part of an expression. In Kyverno's dialect a missing key is an error, which most operators
 * forgive; so it travels as a value, {@link MissingKey}, and costs no exception.
 */
sealed interface JmesPathNode
    permits JmesPathProjection,
        JmesPathNode.Current,
        JmesPathNode.Literal,
        JmesPathNode.Member,
        JmesPathNode.Index,
        JmesPathNode.Child,
        JmesPathNode.Pipe,
        JmesPathNode.Or,
        JmesPathNode.And,
        JmesPathNode.Not,
        JmesPathNode.Comparison,
        JmesPathNode.SelectList,
        JmesPathNode.SelectHash,
        JmesPathNode.Reference,
        JmesPathNode.Call {
  /** May give a {@link MissingKey}. */
  Value evaluate(Value current, JmesPathContext context);

  /** The parts that are applied to the same value as this one. */
  default List<JmesPathNode> operands() {
    return List.of();
  }

  /** Gives null for a missing key. */
  default Value evaluateOrNull(Value current, JmesPathContext context) {
    context.work(1);
    Value value = evaluate(current, context);
    return value instanceof MissingKey ? NullValue.NULL : value;
  }

  record MissingKey(String key) implements ExtensionValue {}

  record Current() implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      return current;
    }
  }

  record Literal(Value value) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      return value;
    }
  }

  record Member(String key) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      context.scan(key.length());
      if (!(current instanceof MapValue map)) {
        return NullValue.NULL;
      }
      Value value = map.get(key);
      return value == null ? new MissingKey(key) : value;
    }
  }

  record Index(long index) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      context.work(1);
      if (!(current instanceof ListValue list)) {
        return NullValue.NULL;
      }
      long position = index < 0 ? index + list.size() : index;
      return position >= 0 && position < list.size() ? list.get((int) position) : NullValue.NULL;
    }
  }

  record Child(JmesPathNode parent, JmesPathNode child) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      context.work(1);
      Value value = parent.evaluate(current, context);
      return value instanceof MissingKey ? value : child.evaluate(value, context);
    }
  }

  record Pipe(JmesPathNode left, JmesPathNode right) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      return right.evaluateOrNull(left.evaluateOrNull(current, context), context);
    }
  }

  record Or(JmesPathNode left, JmesPathNode right) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      Value first = left.evaluateOrNull(current, context);
      return JmesPathValues.isTrue(first) ? first : right.evaluateOrNull(current, context);
    }

    @Override
    public List<JmesPathNode> operands() {
      return List.of(left, right);
    }
  }

  /** Unlike {@link Or}, it does not forgive a missing key on its right. */
  record And(JmesPathNode left, JmesPathNode right) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      Value first = left.evaluateOrNull(current, context);
      return JmesPathValues.isTrue(first) ? right.evaluate(current, context) : first;
    }

    @Override
    public List<JmesPathNode> operands() {
      return List.of(left, right);
    }
  }

  record Not(JmesPathNode operand) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      return BoolValue.of(!JmesPathValues.isTrue(operand.evaluateOrNull(current, context)));
    }

    @Override
    public List<JmesPathNode> operands() {
      return List.of(operand);
    }
  }

  record Comparison(TokenType operator, JmesPathNode left, JmesPathNode right)
      implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      Value first = left.evaluateOrNull(current, context);
      Value second = right.evaluateOrNull(current, context);
      if (operator == TokenType.EQUAL || operator == TokenType.NOT_EQUAL) {
        boolean equal = JmesPathValues.equal(first, second, context);
        return BoolValue.of(equal == (operator == TokenType.EQUAL));
      }
      return (JmesPathValues.isNumber(first) && JmesPathValues.isNumber(second))
          ? BoolValue.of(holds(JmesPathValues.toDouble(first), JmesPathValues.toDouble(second)))
          : NullValue.NULL;
    }

    private boolean holds(double first, double second) {
      return switch (operator) {
        case LESS -> first < second;
        case AT_MOST -> first <= second;
        case GREATER -> first > second;
        case AT_LEAST -> first >= second;
        default -> throw new IllegalStateException(operator + " orders nothing");
      };
    }

    @Override
    public List<JmesPathNode> operands() {
      return List.of(left, right);
    }
  }

  record SelectList(List<JmesPathNode> operands) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      if (current.isNull()) {
        return current;
      }
      context.allocateItems(operands.size());
      return ListValue.of(evaluateAll(operands, current, context));
    }
  }

  record SelectHash(List<String> keys, List<JmesPathNode> operands) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      if (current.isNull()) {
        return current;
      }
      context.allocateItems(4 + 2L * keys.size());
      MapValue.Builder members = MapValue.builder();
      for (int i = 0; i < keys.size(); i++) {
        members.put(keys.get(i), operands.get(i).evaluateOrNull(current, context));
      }
      return members.build();
    }
  }

  /** {@code &expression}. Only a function can use it: anywhere else it is an empty object. */
  record Reference(JmesPathNode expression) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      return MapValue.EMPTY;
    }
  }

  record Call(JmesPathFunction function, List<JmesPathNode> operands) implements JmesPathNode {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      return function.call(operands, evaluateAll(operands, current, context), context);
    }
  }

  private static Value[] evaluateAll(
      List<JmesPathNode> nodes, Value current, JmesPathContext context) {
    Value[] values = new Value[nodes.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = nodes.get(i).evaluateOrNull(current, context);
    }
    return values;
  }
}
