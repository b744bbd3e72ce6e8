package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts of an expression that make a list of the items or members of their source. */
sealed interface JmesPathProjection extends JmesPathNode {
  /** {@code source[*].each}. */
  record OfItems(JmesPathNode source, JmesPathNode each) implements JmesPathProjection {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      if (!(source.evaluateOrNull(current, context) instanceof ListValue list)) {
        return NullValue.NULL;
      }
      List<Value> results = new ArrayList<>();
      for (int i = 0; i < list.size(); i++) {
        collect(each.evaluateOrNull(list.get(i), context), results);
      }
      return JmesPathValues.list(results, context);
    }

    @Override
    public List<JmesPathNode> operands() {
      return List.of(source);
    }
  }

  /** {@code source.*.each}, in the order of the keys. */
  record OfValues(JmesPathNode source, JmesPathNode each) implements JmesPathProjection {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      if (!(nullOnError(source, current, context) instanceof MapValue map)) {
        return NullValue.NULL;
      }
      List<Value> results = new ArrayList<>();
      // Kyverno first projects one null for each member, which shows when "each" calls a function.
      for (int i = 0; i < map.size(); i++) {
        collect(each.evaluateOrNull(NullValue.NULL, context), results);
      }
      JmesPathValues.payForOrder(map, context);
      for (int i = 0; i < map.size(); i++) {
        collect(each.evaluateOrNull(map.valueAt(map.positionOfRank(i)), context), results);
      }
      return JmesPathValues.list(results, context);
    }

    @Override
    public List<JmesPathNode> operands() {
      return List.of(source);
    }
  }

  /** {@code source[?condition].each}. */
  record Filter(JmesPathNode source, JmesPathNode condition, JmesPathNode each)
      implements JmesPathProjection {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      if (!(nullOnError(source, current, context) instanceof ListValue list)) {
        return NullValue.NULL;
      }
      List<Value> results = new ArrayList<>();
      for (int i = 0; i < list.size(); i++) {
        if (JmesPathValues.isTrue(condition.evaluateOrNull(list.get(i), context))) {
          collect(each.evaluateOrNull(list.get(i), context), results);
        }
      }
      return JmesPathValues.list(results, context);
    }

    @Override
    public List<JmesPathNode> operands() {
      return List.of(source);
    }
  }

  /** {@code source[]}, before it is projected. */
  record Flatten(JmesPathNode source) implements JmesPathProjection {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      if (!(nullOnError(source, current, context) instanceof ListValue list)) {
        return NullValue.NULL;
      }
      context.work(list.size());
      long size = 0;
      boolean nested = false;
      for (int i = 0; i < list.size(); i++) {
        nested |= list.get(i) instanceof ListValue;
        size += list.get(i) instanceof ListValue inner ? inner.size() : 1;
      }
      if (!nested) {
        return list;
      }
      context.allocateItems(size);
      List<Value> items = new ArrayList<>((int) size);
      for (Value item : list.items()) {
        items.addAll(item instanceof ListValue ? item.items() : List.of(item));
      }
      return ListValue.copyOf(items);
    }

    @Override
    public List<JmesPathNode> operands() {
      return List.of(source);
    }
  }

  /** {@code [start:stop:step]}, before it is projected. */
  record Slice(@Nullable Long start, @Nullable Long stop, long step) implements JmesPathProjection {
    @Override
    public Value evaluate(Value current, JmesPathContext context) {
      if (!(current instanceof ListValue list)) {
        return NullValue.NULL;
      } else if (step == 0) {
        throw new JmesPathException("Invalid slice, step cannot be 0");
      }
      int size = list.size();
      long from = start == null ? (step < 0 ? size - 1 : 0) : clamp(start, size);
      long to = stop == null ? (step < 0 ? -1 : size) : clamp(stop, size);
      long stride = Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, step));
      List<Value> items = new ArrayList<>();
      for (long i = from; step < 0 ? i > to : i < to; i += stride) {
        items.add(list.get((int) i));
      }
      return JmesPathValues.list(items, context);
    }

    private long clamp(long index, int size) {
      long position = Math.max(index < 0 ? index + size : index, step < 0 ? -1 : 0);
      return Math.min(position, step < 0 ? size - 1 : size);
    }
  }

  private static void collect(Value result, List<Value> results) {
    if (!result.isNull()) {
      results.add(result);
    }
  }

  /** Kyverno forgives any error in the source of these projections, not only a missing key. */
  private static Value nullOnError(JmesPathNode source, Value current, JmesPathContext context) {
    try {
      return source.evaluateOrNull(current, context);
    } catch (JmesPathException error) {
      if (error.reason() == JmesPathException.Reason.LIMIT) {
        throw error;
      }
      context.work(100);
      return NullValue.NULL;
    }
  }
}
