package dev.fleetgate.policies.kubernetes;

import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.Value;

/** Reads the objects that a cluster holds. */
public final class StoredObjects {
  private StoredObjects() {}

  /** The object as policies see it: with its type, and without {@code managedFields}. */
  public static MapValue normalize(Value object, ObjectType type) {
    MapValue.Builder stored =
        MapValue.builder().put("apiVersion", type.apiVersion()).put("kind", type.kind());
    if (object instanceof MapValue members) {
      stored.putAll(members);
    }
    if (object.at("metadata") instanceof MapValue metadata) {
      stored.put("metadata", metadata.without("managedFields"));
    }
    return stored.build();
  }

  public static String name(Value object) {
    return object.at("metadata").at("name").text();
  }

  public static String namespace(Value object) {
    return object.at("metadata").at("namespace").text();
  }

  public static Value labels(Value object) {
    return object.at("metadata").at("labels");
  }

  /** A copy with one member of {@code metadata} set. */
  public static MapValue withMetadata(MapValue object, String key, Value value) {
    MapValue metadata =
        object.at("metadata") instanceof MapValue present ? present : MapValue.EMPTY;
    return object.with("metadata", metadata.with(key, value));
  }
}
