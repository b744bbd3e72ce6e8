package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.model.value.ExtensionValue;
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
    }
    return value instanceof ExtensionValue && value instanceof Members members ? members.size() : 0;
  }
}
