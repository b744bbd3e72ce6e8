package dev.fleetgate.policies.kubernetes;

import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;

/** Takes the values out of a Secret, and leaves its shape. */
public final class SecretValues {
  private static final Value BLANK = new StringValue("");

  private SecretValues() {}

  /** Annotations go too: kubectl and other tools keep a copy of the whole object in one. */
  public static MapValue blanked(MapValue secret) {
    MapValue blanked = blank(blank(secret, "data"), "stringData");
    return blanked.at("metadata") instanceof MapValue metadata
        ? blanked.with("metadata", blank(metadata, "annotations"))
        : blanked;
  }

  private static MapValue blank(MapValue holder, String key) {
    if (holder.at(key).isNull()) {
      return holder;
    }
    MapValue.Builder members = MapValue.builder();
    if (holder.at(key) instanceof MapValue values) {
      values.keys().forEach(name -> members.put(name, BLANK));
    }
    return holder.with(key, members.build());
  }
}
