package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.KeyedObject;
import dev.fleetgate.policies.language.rego.value.Numbers;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.RegoOrdering;
import dev.fleetgate.policies.language.rego.value.SetValue;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Functions of a whole collection. */
final class AggregateFunctions {
  private AggregateFunctions() {}

  static void define(BuiltinTable table) {
    table.add("count", AggregateFunctions::count);
    table.add("sum", AggregateFunctions::sum);
    table.add(
        "product", (all, meter) -> fold(Operands.items(all, meter), 1, WideFloat::times, meter));
    table.add("max", (all, meter) -> extreme(all, 1, meter));
    table.add("min", (all, meter) -> extreme(all, -1, meter));
    table.add("sort", AggregateFunctions::sort);
    table.add(
        "any", (all, meter) -> BoolValue.of(Operands.items(all, meter).contains(BoolValue.TRUE)));
    table.add(
        "all",
        (all, meter) ->
            BoolValue.of(Operands.items(all, meter).stream().allMatch(BoolValue.TRUE::equals)));
  }

  private static @Nullable Value count(Value value, RegoMeter meter) {
    if (value instanceof ListValue list) {
      return IntValue.of(list.size());
    } else if (value instanceof MapValue map) {
      return IntValue.of(map.size());
    } else if (value instanceof SetValue set) {
      return IntValue.of(set.size());
    } else if (value instanceof StringValue) {
      String text = Operands.scanned(value, meter);
      return IntValue.of(text.codePointCount(0, text.length()));
    }
    return value instanceof KeyedObject object ? IntValue.of(object.size()) : null;
  }

  /** A sum of nothing but 64-bit integers wraps around, as OPA's does. */
  private static Value sum(Value collection, RegoMeter meter) {
    List<Value> items = Operands.items(collection, meter);
    long sum = 0;
    for (Value item : items) {
      IntValue whole = Numbers.asInteger(item);
      if (whole == null) {
        return fold(items, 0, WideFloat::plus, meter);
      }
      sum += whole.value();
    }
    return IntValue.of(sum);
  }

  private static Value fold(
      List<Value> items, int start, BinaryOperator<WideFloat> operation, RegoMeter meter) {
    WideFloat result = WideFloat.of(IntValue.of(start), meter);
    for (Value item : items) {
      meter.scan(Math.abs(result.exponent()));
      result = operation.apply(result, WideFloat.of(item, meter));
    }
    return result.toValue(meter);
  }

  private static @Nullable Value extreme(Value collection, int direction, RegoMeter meter) {
    Value best = null;
    for (Value item : Operands.items(collection, meter)) {
      // In a set, OPA treats a null minimum as "none found yet".
      boolean passedOver = best == NullValue.NULL && collection instanceof SetValue;
      if (best == null || passedOver || direction * RegoOrdering.compare(item, best, meter) >= 0) {
        best = item;
      }
    }
    return best;
  }

  private static Value sort(Value collection, RegoMeter meter) {
    if (collection instanceof SetValue set) {
      return set.toList();
    }
    ListValue list = Operands.array(collection);
    meter.allocateItems(list.size());
    Value[] items = list.items().toArray(new Value[0]);
    Arrays.sort(items, (left, right) -> RegoOrdering.compare(left, right, meter));
    return ListValue.of(items);
  }
}
