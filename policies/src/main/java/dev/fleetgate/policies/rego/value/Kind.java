package dev.fleetgate.policies.rego.value;

import dev.fleetgate.policies.value.BoolValue;
import dev.fleetgate.policies.value.ListValue;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.NullValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;

/** Rego's types, in the order in which their values sort. */
public enum Kind {
  NULL,
  BOOLEAN,
  NUMBER,
  STRING,
  ARRAY,
  OBJECT,
  SET;

  public static Kind of(Value value) {
    if (value instanceof StringValue) {
      return STRING;
    } else if (value instanceof MapValue || value instanceof KeyedObject) {
      return OBJECT;
    } else if (value instanceof ListValue) {
      return ARRAY;
    } else if (value instanceof BoolValue) {
      return BOOLEAN;
    } else if (value instanceof SetValue) {
      return SET;
    }
    return value instanceof NullValue ? NULL : NUMBER;
  }
}
