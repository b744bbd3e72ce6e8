package dev.fleetgate.policies.language.rego.value;

import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * The keys and values of a collection, by position, in the order in which Rego iterates: an array
 * by index, an object by sorted key, and a set sorted, each member being its own key.
 */
public interface Members {
  int size();

  Value keyAt(int position);

  Value valueAt(int position);

  /** A scalar has no members. The caller pays for visiting them. */
  static Members of(Value value, RegoMeter meter) {
    if (value instanceof ListValue list) {
      return new ArrayMembers(list);
    } else if (value instanceof MapValue map) {
      return MapMembers.of(map, meter);
    } else if (value instanceof SetValue set) {
      return set;
    }
    return value instanceof KeyedObject object ? object : SetValue.EMPTY;
  }

  /** What {@code collection[key]} is; null if that is undefined, as it is for any scalar. */
  static @Nullable Value get(Value collection, Value key, RegoMeter meter) {
    if (collection instanceof MapValue map) {
      if (key instanceof StringValue name) {
        meter.scan(name.value().length());
        return map.get(name.value());
      }
      return null;
    } else if (collection instanceof ListValue list) {
      IntValue index = Numbers.asInteger(key);
      return index != null && index.value() >= 0 && index.value() < list.size()
          ? list.get((int) index.value())
          : null;
    } else if (collection instanceof SetValue set) {
      return set.contains(key, meter) ? key : null;
    }
    return collection instanceof KeyedObject object ? object.get(key, meter) : null;
  }
}
