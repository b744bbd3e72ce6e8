package dev.fleetgate.policies.spi.externaldata;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;

/**
 * Finds a member as Go's JSON decoder finds a field: whatever its case, and the last of several.
 */
public final class GoMembers {
  private GoMembers() {}

  /** JSON null if there is none, or if the value is no map. */
  public static Value of(Value object, String name) {
    if (object instanceof MapValue map) {
      for (int i = map.size() - 1; i >= 0; i--) {
        if (map.keyAt(i).equalsIgnoreCase(name)) {
          return map.valueAt(i);
        }
      }
    }
    return NullValue.NULL;
  }
}
