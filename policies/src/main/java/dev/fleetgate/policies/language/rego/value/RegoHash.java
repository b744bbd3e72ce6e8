package dev.fleetgate.policies.language.rego.value;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;

/** A hash that is the same for all values that {@link RegoOrdering#equal} takes for equal. */
public final class RegoHash {
  private RegoHash() {}

  public static int of(Value value, RegoMeter meter) {
    return of(value, meter, 0);
  }

  private static int of(Value value, RegoMeter meter, int depth) {
    meter.descend(depth);
    return switch (RegoType.of(value)) {
      case NULL -> 1;
      case BOOLEAN -> value == BoolValue.TRUE ? 2 : 3;
      case NUMBER -> Double.hashCode(Numbers.exact(value).doubleValue());
      case STRING -> {
        String text = ((StringValue) value).value();
        meter.scan(text.length());
        yield text.hashCode();
      }
      case ARRAY, OBJECT, SET -> {
        Members members = Members.of(value, meter);
        int hash = 4;
        for (int i = 0; i < members.size(); i++) {
          hash = 31 * hash + of(members.keyAt(i), meter, depth + 1);
          // A set's members are their own keys, and hashing them twice would be exponential.
          if (!(value instanceof SetValue)) {
            hash = 31 * hash + of(members.valueAt(i), meter, depth + 1);
          }
        }
        yield hash;
      }
    };
  }
}
