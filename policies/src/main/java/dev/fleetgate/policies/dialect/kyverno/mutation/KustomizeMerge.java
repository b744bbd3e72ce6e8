package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.model.patch.JsonEquality;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Kustomize's two-way merge of a patch without anchors into an object.
 *
 * <p>It visits the whole object, and not only what the patch names, because kustomize also drops
 * repeated keys from the merged lists that it passes. What does not change stays the same instance.
 * Throughout, a Java null is a missing value, and a null result removes the value.
 */
final class KustomizeMerge {
  private final Steps steps;

  KustomizeMerge(Steps steps) {
    this.steps = steps;
  }

  @Nullable Value merge(@Nullable Value current, @Nullable Value patch, MergeSchema schema)
      throws PatchException {
    steps.take(2);
    if (patch != null && patch.isNull()) {
      return null;
    }
    if (current == null || current.isNull()) {
      return patch == null ? current : add(patch, schema);
    }
    NodeKind.of(current).require(patch);
    if (current instanceof MapValue map) {
      return mergeMaps(map, (MapValue) patch, schema);
    }
    if (current instanceof ListValue list) {
      return schema.keys() != null
          ? mergeLists(list, (ListValue) patch, schema)
          : Objects.requireNonNullElse(patch, list);
    }
    if (patch == null) {
      return current;
    }
    // The new scalar inherits the old one's quotes, so a number that replaces a string is a string.
    return current instanceof StringValue && !(patch instanceof StringValue)
        ? new StringValue(NodeKind.textOf(patch))
        : patch;
  }

  /** A part of the patch that has no counterpart in the object. */
  private @Nullable Value add(Value patch, MergeSchema schema) throws PatchException {
    if (patch instanceof MapValue map) {
      // Only here is an unknown directive an ordinary field, and a list's directive an item.
      return MergeDirective.named(map.at(MergeDirective.KEY)) == null
          ? adoptMembers(map, schema)
          : adopt(map, schema);
    }
    return patch instanceof ListValue list && schema.keys() != null
        ? new KeyedListMerge(this, schema, steps).adopt(list)
        : patch;
  }

  /** A value within an added or replacing part of the patch, without its nulls and directives. */
  @Nullable Value adopt(Value patch, MergeSchema schema) throws PatchException {
    steps.take(2);
    if (patch instanceof MapValue map) {
      return directiveOf(map) == MergeDirective.DELETE
          ? null
          : adoptMembers(map.without(MergeDirective.KEY), schema);
    }
    if (patch instanceof ListValue list && schema.keys() != null) {
      DirectedList directed = directed(list);
      return directed.directive == MergeDirective.DELETE
          ? null
          : new KeyedListMerge(this, schema, steps).adopt(directed.items);
    }
    return patch.isNull() ? null : patch;
  }

  private MapValue adoptMembers(MapValue patch, MergeSchema declared) throws PatchException {
    MergeSchema schema = declared.isUnknown() ? MergeSchema.of(patch) : declared;
    MapValue.Builder members = MapValue.builder();
    for (int i = 0; i < patch.size(); i++) {
      Value member = adopt(patch.valueAt(i), schema.field(patch.keyAt(i)));
      if (member != null) {
        members.put(patch.keyAt(i), member);
      }
    }
    return members.build();
  }

  private @Nullable Value mergeMaps(
      MapValue current, @Nullable MapValue patch, MergeSchema declared) throws PatchException {
    // An object that is embedded in a custom resource is merged as its own kind.
    MergeSchema schema = declared.isUnknown() ? MergeSchema.of(current) : declared;
    if (patch == null) {
      return mergeMembers(current, MapValue.EMPTY, schema);
    }
    schema = schema.isUnknown() ? MergeSchema.of(patch) : schema;
    return switch (directiveOf(patch)) {
      case DELETE -> null;
      case REPLACE -> adopt(patch, schema);
      case MERGE -> mergeMembers(current, patch.without(MergeDirective.KEY), schema);
    };
  }

  private MapValue mergeMembers(MapValue current, MapValue patch, MergeSchema schema)
      throws PatchException {
    @Nullable Value[] merged = new Value[current.size()];
    boolean changed = false;
    for (int i = 0; i < merged.length; i++) {
      String key = current.keyAt(i);
      merged[i] = merge(current.valueAt(i), patch.get(key), schema.field(key));
      changed |= !JsonEquality.identical(merged[i], current.valueAt(i));
    }
    if (!changed && patch.size() == 0) {
      return current;
    }
    steps.take(3L * (current.size() + patch.size()));
    MapValue.Builder members = MapValue.builder();
    for (int i = 0; i < merged.length; i++) {
      Value member = merged[i];
      if (member != null) {
        members.put(current.keyAt(i), member);
      }
    }
    for (int i = 0; i < patch.size(); i++) {
      String key = patch.keyAt(i);
      Value added =
          current.get(key) == null ? merge(null, patch.valueAt(i), schema.field(key)) : null;
      if (added != null) {
        members.put(key, added);
      }
    }
    return members.build();
  }

  private @Nullable Value mergeLists(
      ListValue current, @Nullable ListValue patch, MergeSchema schema) throws PatchException {
    DirectedList directed = directed(patch == null ? ListValue.EMPTY : patch);
    KeyedListMerge lists = new KeyedListMerge(this, schema, steps);
    return switch (directed.directive) {
      case DELETE -> null;
      case REPLACE -> lists.adopt(directed.items);
      case MERGE -> lists.merge(current, directed.items);
    };
  }

  private static MergeDirective directiveOf(MapValue patch) throws PatchException {
    Value name = patch.get(MergeDirective.KEY);
    return name == null ? MergeDirective.MERGE : MergeDirective.require(name);
  }

  /** Only the first item with a directive can speak for the list, and only if it has no more. */
  private DirectedList directed(ListValue patch) throws PatchException {
    steps.take(patch.size());
    for (Value item : patch.items()) {
      if (item instanceof MapValue map && map.get(MergeDirective.KEY) != null) {
        if (map.size() > 1) {
          break;
        }
        Value name = map.valueAt(0);
        List<Value> others =
            patch.items().stream()
                .filter(other -> !other.isNull() && !other.equals(MapValue.EMPTY))
                .filter(other -> !other.at(MergeDirective.KEY).equals(name))
                .toList();
        return new DirectedList(MergeDirective.require(name), ListValue.copyOf(others));
      }
    }
    return new DirectedList(MergeDirective.MERGE, patch);
  }

  private record DirectedList(MergeDirective directive, ListValue items) {}
}
