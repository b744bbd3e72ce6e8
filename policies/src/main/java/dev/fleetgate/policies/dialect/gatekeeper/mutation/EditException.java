package dev.fleetgate.policies.dialect.gatekeeper.mutation;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Map;

/**
 * An object does not have the shape that an edit expects. The message is in Gatekeeper's wording,
 * but names only the type of what was found, because the object may be a Secret.
 */
public final class EditException extends Exception {
  private static final Map<Class<? extends Value>, String> GO_TYPES =
      Map.of(
          BoolValue.class, "bool",
          IntValue.class, "int64",
          DoubleValue.class, "float64",
          StringValue.class, "string",
          ListValue.class, "[]interface {}",
          MapValue.class, "map[string]interface {}");

  private EditException(String message) {
    super(message, null, false, false);
  }

  static EditException mismatch(FieldPath.Segment segment, Value found) {
    return new EditException(
        "mismatch between path entry (type: %s) and received object (type: %s). Path: %s"
            .formatted(
                segment instanceof FieldPath.Item ? "List" : "object", type(found), segment));
  }

  static EditException notItem(Value found) {
    return new EditException(
        "cast error, unable to case " + type(found) + " to map[string]interface{}");
  }

  static EditException notSet(Value found) {
    return new EditException(
        "a value of type " + type(found) + " is not a list of values, cannot treat it as a set");
  }

  static EditException notImage(Value found) {
    return new EditException(
        "expected value at AssignImage location to be a string, got a value of type "
            + type(found));
  }

  static EditException notKey(Value found) {
    return new EditException(
        "value assigned to external data placeholder is not a string, got a value of type "
            + type(found));
  }

  static EditException ofProvider(String provider, String failure) {
    return new EditException("external data provider \"" + provider + "\" " + failure);
  }

  private static String type(Value value) {
    return GO_TYPES.getOrDefault(value.getClass(), "<nil>");
  }
}
