package dev.fleetgate.policies.simulation;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Reads and changes objects by paths such as {@code spec.template}. Changes return a copy. */
final class Edits {
  static final String LABELS = "metadata.labels";
  static final String ANNOTATIONS = "metadata.annotations";

  private static final Splitter DOTS = Splitter.on('.');

  private Edits() {}

  static Value get(Value object, String path) {
    Value value = object;
    for (String key : DOTS.split(path)) {
      value = value.at(key);
    }
    return value;
  }

  /** Empty if there is no map there. */
  static MapValue map(Value object, String path) {
    return asMap(get(object, path));
  }

  static MapValue asMap(Value value) {
    return value instanceof MapValue map ? map : MapValue.EMPTY;
  }

  /** Zero if there is no whole number there. */
  static long number(Value object, String path) {
    return get(object, path) instanceof IntValue number ? number.value() : 0;
  }

  /** Adds the maps on the way. JSON null removes the member. */
  static MapValue set(MapValue object, String path, Value value) {
    int dot = path.indexOf('.');
    if (dot < 0) {
      return value.isNull() ? object.without(path) : object.with(path, value);
    }
    String key = path.substring(0, dot);
    if (value.isNull() && !(object.at(key) instanceof MapValue)) {
      return object;
    }
    return object.with(key, set(asMap(object.at(key)), path.substring(dot + 1), value));
  }

  static MapValue set(MapValue object, String path, String text) {
    return set(object, path, new StringValue(text));
  }

  static MapValue setIfUnset(MapValue object, String path, Value value) {
    return get(object, path).isNull() ? set(object, path, value) : object;
  }

  static MapValue remove(MapValue object, String... paths) {
    MapValue rest = object;
    for (String path : paths) {
      rest = set(rest, path, NullValue.NULL);
    }
    return rest;
  }

  /** Gives the object what the source has at these paths, or lacks there. */
  static MapValue copy(Value source, MapValue object, String... paths) {
    MapValue changed = object;
    for (String path : paths) {
      changed = set(changed, path, get(source, path));
    }
    return changed;
  }

  /** Sets a member whose key may hold dots, such as a label, in the map at the path. */
  static MapValue put(MapValue object, String path, String key, String text) {
    return set(object, path, map(object, path).with(key, new StringValue(text)));
  }

  /** Adds to the map at the path the members that it lacks. */
  static MapValue putMissing(MapValue object, String path, MapValue members) {
    return members.size() == 0 ? object : set(object, path, under(map(object, path), members));
  }

  /** The object with the defaults that it lacks, at any depth. */
  static MapValue under(MapValue object, MapValue defaults) {
    MapValue.Builder filled = MapValue.builder().putAll(object);
    defaults.forEach(
        (key, value) -> {
          Value own = object.at(key);
          if (own.isNull()) {
            filled.put(key, value);
          } else if (own instanceof MapValue map && value instanceof MapValue more) {
            filled.put(key, under(map, more));
          }
        });
    return filled.build();
  }

  static MapValue append(MapValue object, String path, Value item) {
    List<Value> items = new ArrayList<>(get(object, path).items());
    items.add(item);
    return set(object, path, ListValue.copyOf(items));
  }

  static MapValue appendIfMissing(MapValue object, String path, String text) {
    Value item = new StringValue(text);
    return get(object, path).items().contains(item) ? object : append(object, path, item);
  }

  /** Changes each item of the list at the path, if there is one. */
  static MapValue each(MapValue object, String path, UnaryOperator<MapValue> change) {
    return get(object, path) instanceof ListValue list
        ? set(object, path, ListValue.from(list.items(), item -> change.apply(asMap(item))))
        : object;
  }

  /** Changes a Pod's containers, and then its init containers. */
  static MapValue eachContainer(MapValue pod, UnaryOperator<MapValue> change) {
    return each(each(pod, "spec.containers", change), "spec.initContainers", change);
  }

  /** A Pod's containers, and then its init containers. */
  static List<Value> containers(Value pod) {
    List<Value> all = new ArrayList<>(get(pod, "spec.containers").items());
    all.addAll(get(pod, "spec.initContainers").items());
    return all;
  }

  /** A constant, written as JSON with single quotes. */
  static MapValue literal(String json) {
    return (MapValue) Json.parse(json.replace('\'', '"'));
  }
}
