package dev.fleetgate.policies.dialect.gatekeeper;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Some lists of objects, laid out as {@code data.inventory}. The document for later lists shares
 * each namespace in which no object has changed. Immutable.
 */
final class InventoryDocument {
  static final String NAMESPACED = "namespace";
  static final String CLUSTER = "cluster";
  static final InventoryDocument EMPTY = new InventoryDocument(List.of(), Map.of(), MapValue.EMPTY);

  private static final int STEPS_PER_OBJECT = 10;
  private static final int COMPARISONS_PER_STEP = 16;

  private record Scope(ObjectType type, String namespace) {}

  /** The objects of one scope, and their place under its namespace; empty if none is visible. */
  private record Part(List<Value> objects, MapValue tree) {}

  private final List<Value> lists;
  private final Map<Scope, Part> parts;
  private final MapValue value;

  private InventoryDocument(List<Value> lists, Map<Scope, Part> parts, MapValue value) {
    this.lists = lists;
    this.parts = parts;
    this.value = value;
  }

  MapValue value() {
    return value;
  }

  /** This same document if the lists are the very ones that it was made of. */
  InventoryDocument with(
      List<Value> newLists, BiPredicate<ObjectType, Value> visible, Steps steps) {
    steps.take(newLists.size());
    if (newLists.size() == lists.size() && continuesWith(newLists, 0, lists)) {
      return this;
    }
    Map<Scope, Part> newParts = new HashMap<>();
    Map<String, MapValue> byNamespace = new LinkedHashMap<>();
    for (Value list : newLists) {
      List<Value> objects = list.items();
      steps.take(objects.size() / COMPARISONS_PER_STEP);
      ObjectType type = ObjectType.of(objects.get(0));
      for (int start = 0; start < objects.size(); ) {
        steps.take(STEPS_PER_OBJECT);
        Scope scope = new Scope(type, StoredObjects.namespace(objects.get(start)));
        Part part = unchanged(scope, objects, start);
        if (part == null) {
          part = part(scope, objects, start, visible, steps);
        }
        newParts.put(scope, part);
        if (part.tree.size() > 0) {
          byNamespace.merge(
              scope.namespace, part.tree, (one, other) -> merge(one, other, 2, steps));
        }
        start += part.objects.size();
      }
    }
    return new InventoryDocument(newLists, newParts, document(byNamespace));
  }

  private @Nullable Part unchanged(Scope scope, List<Value> objects, int start) {
    Part known = parts.get(scope);
    return known != null
            && continuesWith(objects, start, known.objects)
            && !isIn(scope, objects, start + known.objects.size())
        ? known
        : null;
  }

  @SuppressWarnings("ReferenceEquality") // A cache keeps a value until the cluster changes it.
  private static boolean continuesWith(List<Value> values, int start, List<Value> expected) {
    if (values.size() - start < expected.size()) {
      return false;
    }
    for (int i = 0; i < expected.size(); i++) {
      if (values.get(start + i) != expected.get(i)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isIn(Scope scope, List<Value> objects, int position) {
    return position < objects.size()
        && StoredObjects.namespace(objects.get(position)).equals(scope.namespace);
  }

  private static Part part(
      Scope scope,
      List<Value> objects,
      int start,
      BiPredicate<ObjectType, Value> visible,
      Steps steps) {
    List<Value> own = new ArrayList<>();
    MapValue.Builder byName = MapValue.builder();
    for (int i = start; isIn(scope, objects, i); i++) {
      steps.take(STEPS_PER_OBJECT);
      Value object = objects.get(i);
      own.add(object);
      if (visible.test(scope.type, object)) {
        byName.put(StoredObjects.name(object), object);
      }
    }
    MapValue named = byName.build();
    MapValue tree =
        named.size() == 0
            ? named
            : MapValue.EMPTY.with(
                scope.type.apiVersion(), MapValue.EMPTY.with(scope.type.kind(), named));
    return new Part(own, tree);
  }

  private static MapValue document(Map<String, MapValue> byNamespace) {
    MapValue.Builder document = MapValue.builder();
    MapValue clusterScoped = byNamespace.remove("");
    if (clusterScoped != null) {
      document.put(CLUSTER, clusterScoped);
    }
    if (!byNamespace.isEmpty()) {
      MapValue.Builder namespaces = MapValue.builder();
      byNamespace.forEach(namespaces::put);
      document.put(NAMESPACED, namespaces.build());
    }
    return document.build();
  }

  /** The levels are those of version and kind, below which the members are objects. */
  private static MapValue merge(MapValue one, MapValue other, int levels, Steps steps) {
    steps.take(2L * (one.size() + other.size()));
    MapValue.Builder merged = MapValue.builder().putAll(one);
    other.forEach(
        (key, value) ->
            merged.put(
                key,
                levels > 0 && one.get(key) instanceof MapValue present
                    ? merge(present, (MapValue) value, levels - 1, steps)
                    : value));
    return merged.build();
  }
}
