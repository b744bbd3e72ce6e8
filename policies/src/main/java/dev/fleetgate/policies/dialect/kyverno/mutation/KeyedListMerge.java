package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.model.patch.JsonEquality;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Merges two lists whose items are told apart by key fields, or are scalars. The patch's items come
 * first. In a list with two keys, an item that the object has already stays among the object's.
 */
final class KeyedListMerge {
  private final KustomizeMerge values;
  private final MergeSchema itemSchema;
  private final List<String> keys;
  private final Steps steps;

  KeyedListMerge(KustomizeMerge values, MergeSchema schema, Steps steps) {
    this.values = values;
    this.itemSchema = schema.item();
    this.keys = Objects.requireNonNull(schema.keys());
    this.steps = steps;
  }

  ListValue merge(ListValue current, ListValue patch) throws PatchException {
    ListValue merged = keys.isEmpty() ? union(current, patch) : mergeMaps(current, patch);
    boolean same = merged.size() == current.size();
    for (int i = 0; same && i < merged.size(); i++) {
      same = JsonEquality.identical(merged.get(i), current.get(i));
    }
    return same ? current : merged;
  }

  /** The list of a patch that is added, or that replaces the object's. */
  ListValue adopt(ListValue patch) throws PatchException {
    if (keys.isEmpty()) {
      return union(ListValue.EMPTY, patch);
    }
    if (index(patch, usedKeys(patch, patch)) == null) {
      return new AmbiguousListMerge(keys, steps)
          .adopt(patch, (item, same) -> item == null ? null : values.adopt(item, itemSchema));
    }
    List<Value> items = new ArrayList<>();
    for (Value item : patch.items()) {
      addIfPresent(items, values.adopt(item, itemSchema));
    }
    return ListValue.copyOf(items);
  }

  private ListValue union(ListValue current, ListValue patch) throws PatchException {
    Map<String, Value> byText = new LinkedHashMap<>();
    for (ListValue list : List.of(patch, current)) {
      for (Value item : list.items()) {
        NodeKind.SCALAR.require(item);
        steps.take(5 + item.text().length() / 10);
        if (!item.isNull()) {
          byText.put(NodeKind.textOf(item), item);
        }
      }
    }
    return ListValue.copyOf(byText.values());
  }

  private ListValue mergeMaps(ListValue current, ListValue patch) throws PatchException {
    List<String> used = usedKeys(current, patch);
    Map<String, Value> existing = index(current, used);
    Map<String, Value> patches = index(patch, used);
    if (existing == null || patches == null) {
      return new AmbiguousListMerge(keys, steps).merge(current, patch, this::mergeItem);
    }
    List<Value> items = new ArrayList<>();
    for (Map.Entry<String, Value> entry : patches.entrySet()) {
      if (used.size() == 1 || !existing.containsKey(entry.getKey())) {
        addIfPresent(items, mergeItem(existing.remove(entry.getKey()), entry.getValue()));
      }
    }
    for (Map.Entry<String, Value> entry : existing.entrySet()) {
      addIfPresent(items, mergeItem(entry.getValue(), patches.get(entry.getKey())));
    }
    return ListValue.copyOf(items);
  }

  private @Nullable Value mergeItem(@Nullable Value current, @Nullable Value patch)
      throws PatchException {
    Value merged = values.merge(current, patch, itemSchema);
    // Kustomize writes the object's own item over one that was to replace it.
    boolean replaces =
        patch != null
            && MergeDirective.named(patch.at(MergeDirective.KEY)) == MergeDirective.REPLACE;
    return current != null && replaces ? current : merged;
  }

  /** A key that no item has, such as {@code protocol}, does not count. */
  private List<String> usedKeys(ListValue current, ListValue patch) {
    if (keys.size() == 1) {
      return keys;
    }
    steps.take(current.size() + (long) patch.size());
    List<String> used = new ArrayList<>();
    for (String key : keys) {
      Predicate<Value> hasKey = item -> !AmbiguousListMerge.keyText(item, key).isEmpty();
      if (current.items().stream().anyMatch(hasKey) || patch.items().stream().anyMatch(hasKey)) {
        used.add(key);
      }
    }
    return used.isEmpty() ? keys : used;
  }

  /** The items by their keys, in order. Null if an item lacks a key, or two have the same. */
  private @Nullable Map<String, Value> index(ListValue list, List<String> used) {
    Map<String, Value> items = new LinkedHashMap<>();
    for (Value item : list.items()) {
      String identity = "";
      for (String key : used) {
        String text = AmbiguousListMerge.keyText(item, key);
        steps.take(5 + text.length() / 10);
        if (text.isEmpty()) {
          return null;
        }
        identity = used.size() == 1 ? text : identity + text.length() + ":" + text;
      }
      if (items.put(identity, item) != null) {
        return null;
      }
    }
    return items;
  }

  private static void addIfPresent(List<Value> items, @Nullable Value item) {
    if (item != null) {
      items.add(item);
    }
  }
}
