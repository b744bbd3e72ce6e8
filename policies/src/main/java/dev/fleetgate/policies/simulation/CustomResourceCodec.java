package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;

/**
 * Prunes and defaults a custom resource.
 *
 * @param version an item of its CustomResourceDefinition's {@code spec.versions}
 */
record CustomResourceCodec(Value version) implements ObjectCodec {
  /** Defaults within defaults multiply. No object that etcd can hold has this many values. */
  private static final int MAX_VALUES = 2_000_000;

  @Override
  public MapValue decode(MapValue object) throws RejectedException {
    Value schema = Edits.get(version, "schema.openAPIV3Schema");
    // Only a hand-written snapshot has a definition without a schema.
    return schema.isNull()
        ? Unknown.withoutNulls(object)
        : new Reading().object(object, schema, true, false);
  }

  @Override
  public boolean protectsStatus() {
    return !Edits.get(version, "subresources.status").isNull();
  }

  private static boolean has(Value schema, String flag) {
    return schema.at(flag) == BoolValue.TRUE;
  }

  private static final class Reading {
    private int values;

    /** {@code inPreserved} says that the value is an item of a list that keeps unknown fields. */
    private Value value(Value written, Value schema, boolean inPreserved) throws RejectedException {
      if (++values > MAX_VALUES) {
        throw new RejectedException("the object is too large with its schema's defaults");
      }
      Value value = isUnset(written, schema) ? schema.at("default") : written;
      if (value instanceof MapValue map) {
        return object(map, schema, has(schema, "x-kubernetes-embedded-resource"), inPreserved);
      }
      if (!(value instanceof ListValue list)) {
        return value;
      }
      Value[] items = new Value[list.size()];
      for (int i = 0; i < items.length; i++) {
        items[i] = value(list.get(i), schema.at("items"), inPreserved || preserves(schema));
      }
      return ListValue.of(items);
    }

    private MapValue object(MapValue written, Value schema, boolean resource, boolean inPreserved)
        throws RejectedException {
      MapValue properties = Edits.map(schema, "properties");
      Value others = schema.at("additionalProperties");
      MapValue.Builder kept = MapValue.builder();
      for (String key : written.keys()) {
        Value member = written.at(key);
        Value type = properties.at(key).isNull() ? others : properties.at(key);
        if (resource && key.equals("metadata")) {
          kept.put(key, GoRoundTrip.metadata(member));
        } else if (resource && (key.equals("apiVersion") || key.equals("kind"))) {
          kept.put(key, member);
        } else if (type.isNull()) {
          if (inPreserved || preserves(schema)) {
            kept.put(key, member);
          }
        } else if (!isUnset(member, type) || !type.at("default").isNull()) {
          kept.put(key, value(member, type, false));
        }
      }
      for (String key : properties.keys()) {
        Value type = properties.at(key);
        if (written.get(key) == null && !type.at("default").isNull()) {
          kept.put(key, value(type.at("default"), type, false));
        }
      }
      return kept.build();
    }

    private static boolean isUnset(Value value, Value schema) {
      return value.isNull() && schema instanceof MapValue && !has(schema, "nullable");
    }

    private static boolean preserves(Value schema) {
      return has(schema, "x-kubernetes-preserve-unknown-fields");
    }
  }
}
