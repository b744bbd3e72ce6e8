package dev.fleetgate.policies.language.jmespath;

import static dev.fleetgate.policies.language.jmespath.JmesPathType.ARRAY;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.ARRAY_OR_OBJECT;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.NUMBER;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.STRING;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.STRING_OR_NUMBER;

import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;

/** Kyverno's functions that take objects and arrays apart, and put them together. */
final class DataFunctions {
  private DataFunctions() {}

  static void define(JmesPathFunctions table) {
    table.add("lookup", DataFunctions::lookup, ARRAY_OR_OBJECT, STRING_OR_NUMBER);
    table.add("items", DataFunctions::items, ARRAY_OR_OBJECT, STRING, STRING);
    table.add("object_from_lists", DataFunctions::objectFromLists, ARRAY, ARRAY);
  }

  private static Value lookup(JmesPathArguments call) {
    boolean byName = call.get(0) instanceof MapValue;
    if (byName != (call.get(1) instanceof StringValue)) {
      throw call.wrongType(1, byName ? STRING : NUMBER);
    } else if (byName) {
      return call.get(0).at(call.string(1));
    }
    double index = call.number(1);
    if (index != Math.rint(index) || Math.abs(index) >= 0x1p63) {
      throw call.error("argument #2: expected an integer number");
    }
    List<Value> items = call.get(0).items();
    return (index >= 0 && index < items.size()) ? items.get((int) index) : NullValue.NULL;
  }

  private static Value items(JmesPathArguments call) {
    List<Value> pairs = new ArrayList<>();
    if (call.get(0) instanceof MapValue map) {
      JmesPathValues.payForOrder(map, call.context());
      for (int rank = 0; rank < map.size(); rank++) {
        int position = map.positionOfRank(rank);
        pairs.add(pair(call, new StringValue(map.keyAt(position)), map.valueAt(position)));
      }
    } else {
      for (Value item : call.items(0)) {
        pairs.add(pair(call, IntValue.of(pairs.size()), item));
      }
    }
    return call.list(pairs);
  }

  private static Value pair(JmesPathArguments call, Value key, Value value) {
    call.context().allocateItems(8);
    return MapValue.builder().put(call.string(1), key).put(call.string(2), value).build();
  }

  private static Value objectFromLists(JmesPathArguments call) {
    List<Value> keys = call.items(0);
    List<Value> values = call.get(1).items();
    call.context().allocateItems(6L * keys.size());
    MapValue.Builder object = MapValue.builder();
    for (int i = 0; i < keys.size(); i++) {
      Value key = keys.get(i);
      if (key.isNull() || key instanceof ListValue || key instanceof MapValue) {
        throw call.wrongType(0, JmesPathType.STRINGS);
      }
      object.put(call.spelled(key), i < values.size() ? values.get(i) : NullValue.NULL);
    }
    return object.build();
  }
}
