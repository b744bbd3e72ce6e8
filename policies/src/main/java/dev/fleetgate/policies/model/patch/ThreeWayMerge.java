package dev.fleetgate.policies.model.patch;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code kubectl apply} makes of a stored value: it sets what the manifest has, removes what
 * only the previous manifest had, and leaves the rest.
 */
public final class ThreeWayMerge {
  private final Steps steps;

  private ThreeWayMerge(Steps steps) {
    this.steps = steps;
  }

  /** Without a schema, as for a custom resource, every list is replaced whole. */
  public static MapValue of(
      MapValue stored, Value previous, MapValue manifest, @Nullable Schema schema, Steps steps) {
    return new ThreeWayMerge(steps).members(stored, previous, manifest, schema);
  }

  private Value merge(Value stored, Value previous, Value manifest, @Nullable Schema schema) {
    if (stored instanceof MapValue map && manifest instanceof MapValue wanted) {
      return members(map, previous, wanted, schema);
    }
    ListKeys keys = schema == null ? null : schema.listKeys();
    if (schema == null || keys == null || !(manifest instanceof ListValue)) {
      return manifest;
    }
    try {
      return items(stored, previous, manifest, keys, schema.items());
    } catch (PatchException itemWithoutKey) {
      return manifest;
    }
  }

  private MapValue members(
      MapValue stored, Value previous, MapValue manifest, @Nullable Schema schema) {
    steps.take(3L * (stored.size() + manifest.size()));
    MapValue.Builder merged = MapValue.builder();
    manifest.forEach(
        (key, value) -> {
          if (!value.isNull()) {
            Schema member = schema == null ? null : schema.member(key);
            merged.put(key, merge(stored.at(key), previous.at(key), value, member));
          }
        });
    stored.forEach(
        (key, value) -> {
          if (manifest.get(key) == null && previous.at(key).isNull()) {
            merged.put(key, value);
          }
        });
    return merged.build();
  }

  private Value items(Value stored, Value previous, Value manifest, ListKeys keys, Schema schema)
      throws PatchException {
    Map<String, Value> left = byKey(stored, keys);
    Map<String, Value> earlier = byKey(previous, keys);
    List<Value> merged = new ArrayList<>();
    for (Value item : manifest.items()) {
      String key = keys.identify(item, steps);
      Value held = left.remove(key);
      Value before = earlier.getOrDefault(key, NullValue.NULL);
      merged.add(held == null ? item : merge(held, before, item, schema));
    }
    left.keySet().removeAll(earlier.keySet());
    merged.addAll(left.values());
    return ListValue.copyOf(merged);
  }

  private Map<String, Value> byKey(Value list, ListKeys keys) throws PatchException {
    Map<String, Value> items = new LinkedHashMap<>();
    for (Value item : list.items()) {
      items.put(keys.identify(item, steps), item);
    }
    return items;
  }
}
