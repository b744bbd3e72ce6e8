package dev.fleetgate.policies.engine.sensitive;

import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.kubernetes.SecretValues;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Set;

/** Replaces fields with placeholders, and makes them unreadable when they are read back. */
public final class Placeholders {
  /** Stored records have it, so it cannot change. It is only ever a member of a map. */
  public static final Value PLACEHOLDER = new StringValue("(withheld: it may come from a Secret)");

  private static final String METADATA = "metadata";
  private static final Set<String> TYPE = Set.of("apiVersion", "kind", METADATA);
  private static final Set<String> IDENTITY =
      Set.of(
          "name",
          "generateName",
          "namespace",
          "uid",
          "resourceVersion",
          "generation",
          "creationTimestamp",
          "deletionTimestamp",
          "ownerReferences");

  private Placeholders() {}

  /** What identifies the object stays. The same object if it has none of the fields. */
  static MapValue put(MapValue object, FieldMask fields) {
    MapValue masked = inMembers(object, fields, TYPE);
    if (object.at(METADATA) instanceof MapValue metadata) {
      return with(masked, METADATA, inMembers(metadata, fields.at(METADATA), IDENTITY));
    }
    return masked;
  }

  private static MapValue inMembers(MapValue map, FieldMask fields, Set<String> kept) {
    MapValue masked = map;
    for (String key : map.keys()) {
      FieldMask part = fields.at(key);
      if (!part.isEmpty() && !kept.contains(key) && !map.isWithheld(key)) {
        masked = with(masked, key, inValue(map.at(key), part));
      }
    }
    return masked;
  }

  private static Value inValue(Value value, FieldMask fields) {
    if (fields.whole()) {
      return value.isNull() ? value : PLACEHOLDER;
    }
    FieldMask each = fields.at(FieldMask.EACH);
    if (value instanceof MapValue map) {
      return each.isEmpty() ? inMembers(map, fields, Set.of()) : PLACEHOLDER;
    }
    if (!(value instanceof ListValue list) || each.isEmpty()) {
      return value;
    }
    List<Value> items = list.items().stream().map(item -> inValue(item, each)).toList();
    return items.contains(PLACEHOLDER) ? PLACEHOLDER : ListValue.copyOf(items);
  }

  @SuppressWarnings("ReferenceEquality") // Comparing the content could read a withheld value.
  private static MapValue with(MapValue map, String key, Value value) {
    return map.at(key) == value ? map : map.with(key, value);
  }

  /**
   * A copy of an object, or of a list of them, in which reading a placeholder throws. So no verdict
   * can rest on one.
   *
   * @param secrets they are Secrets, whose values were blanked
   */
  public static Value unreadable(Value stored, boolean secrets) {
    if (stored instanceof ListValue list) {
      return ListValue.from(list.items(), item -> unreadable(item, secrets));
    }
    if (!(stored instanceof MapValue map)) {
      return stored;
    }
    MapValue.Builder members = MapValue.builder();
    map.forEach((key, value) -> members.put(key, unreadable(value, false)));
    MapValue object = members.build().withheld(PLACEHOLDER::equals);
    return secrets ? SecretValues.withheld(object) : object;
  }
}
