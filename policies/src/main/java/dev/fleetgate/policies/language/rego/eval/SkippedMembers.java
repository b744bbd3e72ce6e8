package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.KeyedObject;
import dev.fleetgate.policies.language.rego.value.SetValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Charges for the members that a loop would have visited, where specializing has left a lookup of
 * one key in its place. It gives the collection.
 */
public record SkippedMembers(RegoNode collection) implements RegoNode {
  private static final int STEPS_PER_ITEM = 16;

  @Override
  public @Nullable Value evaluate(RegoFrame frame) {
    Value value = frame.value(collection);
    if (value == null) {
      return null;
    }
    long items = sizeOf(value);
    if (value instanceof MapValue map) {
      frame.meter.work(map.size());
      for (int i = 0; i < map.size(); i++) {
        items += sizeOf(map.valueAt(i));
      }
    }
    frame.meter.spend(STEPS_PER_ITEM * items);
    return value;
  }

  private static int sizeOf(Value value) {
    if (value instanceof ListValue list) {
      return list.size();
    } else if (value instanceof MapValue map) {
      return map.size();
    } else if (value instanceof SetValue set) {
      return set.size();
    }
    return value instanceof KeyedObject object ? object.size() : 0;
  }
}
