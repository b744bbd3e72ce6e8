package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Merges lists in which an item lacks a key, or two items have the same. Kustomize's results for
 * these follow from its procedure and from no simple rule, so this class keeps to that procedure:
 * merge the first items with each key, and then write the object's items over the results. It takes
 * quadratic time.
 */
final class AmbiguousListMerge {
  @FunctionalInterface
  interface ItemMerge {
    @Nullable Value apply(@Nullable Value current, @Nullable Value patch) throws PatchException;
  }

  private final List<String> allKeys;
  private final Steps steps;

  AmbiguousListMerge(List<String> keys, Steps steps) {
    this.allKeys = keys;
    this.steps = steps;
  }

  /** Empty if the item has no usable value for the key. */
  static String keyText(Value item, String key) {
    Value value = item.at(key);
    return value.isNull() ? "" : NodeKind.textOf(value);
  }

  ListValue merge(ListValue current, ListValue patch, ItemMerge items) throws PatchException {
    return merge(new ArrayList<>(current.items()), patch.items(), items);
  }

  private ListValue merge(List<Value> current, List<Value> patch, ItemMerge items)
      throws PatchException {
    List<List<String>> identities = identities(current, patch);
    List<Integer> used = usedKeys(identities);
    List<String> keys = used.stream().map(allKeys::get).toList();
    List<Value> result = new ArrayList<>();
    for (List<String> identity : identities) {
      List<String> texts = used.stream().map(identity::get).toList();
      int inCurrent = find(current, keys, texts);
      int inPatch = find(patch, keys, texts);
      Value merged =
          items.apply(
              inCurrent < 0 ? null : current.get(inCurrent),
              inPatch < 0 ? null : patch.get(inPatch));
      if (merged == null || NodeKind.isBlank(merged)) {
        replace(current, keys, texts, null);
        continue;
      }
      if (inCurrent >= 0) {
        current.set(inCurrent, merged);
      }
      replace(result, keys, texts, merged);
    }
    for (Value item : current) {
      writeOver(result, keys, item);
    }
    return ListValue.copyOf(result);
  }

  /** Kustomize merges an added list with itself. */
  ListValue adopt(ListValue patch, ItemMerge items) throws PatchException {
    List<Value> both = new ArrayList<>(patch.items());
    return merge(both, both, items);
  }

  /** The distinct values of the keys. One that lacks a key takes it from one that has the rest. */
  private List<List<String>> identities(List<Value> current, List<Value> patch) {
    long count = current.size() + (long) patch.size();
    steps.take(10 * count + (allKeys.size() > 1 ? 4 * count * count : 0));
    List<List<String>> identities =
        Stream.concat(patch.stream(), current.stream())
            .map(item -> allKeys.stream().map(key -> keyText(item, key)).toList())
            .distinct()
            .collect(Collectors.toCollection(ArrayList::new));
    for (int i = 0; allKeys.size() > 1 && i < identities.size(); i++) {
      List<String> first = identities.get(i);
      for (int j = 0; j < identities.size(); j++) {
        List<String> completed = complete(first, identities.get(j));
        if (completed != null) {
          identities.set(i, completed);
          identities.set(j, completed);
        }
      }
    }
    return identities;
  }

  private @Nullable List<String> complete(List<String> first, List<String> second) {
    List<String> completed = new ArrayList<>();
    boolean shareKey = false;
    for (int i = 0; i < first.size(); i++) {
      steps.take(first.get(i).length() / 100);
      if (first.get(i).equals(second.get(i))) {
        shareKey = true;
      } else if (!first.get(i).isEmpty() && !second.get(i).isEmpty()) {
        return null;
      }
      completed.add(first.get(i).isEmpty() ? second.get(i) : first.get(i));
    }
    return shareKey ? completed : null;
  }

  /** The positions of the keys that some identity has; all of them if none has any. */
  private List<Integer> usedKeys(List<List<String>> identities) {
    List<Integer> all = IntStream.range(0, allKeys.size()).boxed().toList();
    List<Integer> used =
        all.stream()
            .filter(key -> identities.stream().anyMatch(texts -> !texts.get(key).isEmpty()))
            .toList();
    return used.isEmpty() ? all : used;
  }

  /** The first item with these keys, of which the empty ones count only if all are. */
  private int find(List<Value> list, List<String> keys, List<String> texts) {
    boolean allEmpty = texts.stream().allMatch(String::isEmpty);
    for (int position = 0; position < list.size(); position++) {
      boolean matches = true;
      for (int i = 0; matches && i < keys.size(); i++) {
        matches =
            (texts.get(i).isEmpty() && !allEmpty)
                || texts.get(i).equals(written(list.get(position), keys.get(i)));
      }
      if (matches) {
        return position;
      }
    }
    return -1;
  }

  private void writeOver(List<Value> result, List<String> keys, Value item) throws PatchException {
    NodeKind.MAPPING.require(item);
    List<String> texts = new ArrayList<>();
    for (String key : keys) {
      String text = written(item, key);
      if (text == null) {
        result.add(item);
      } else {
        texts.add(text);
      }
    }
    if (keys.size() > 1) {
      replace(result, keys, texts, null);
    }
    replace(result, keys, texts, item.isNull() ? null : item);
  }

  /**
   * Puts the replacement in place of each item with these keys, or else last. An empty text stands
   * for any value of its key. Without any text, no item survives; nor does a blank item ever.
   */
  private void replace(
      List<Value> list, List<String> keys, List<String> texts, @Nullable Value replacement)
      throws PatchException {
    steps.take(1L + list.size());
    List<Value> kept = new ArrayList<>();
    boolean found = false;
    for (Value item : texts.isEmpty() ? List.<Value>of() : list) {
      if (item.isNull() || item.equals(MapValue.EMPTY)) {
        continue;
      }
      if (texts.get(0).isEmpty()) {
        NodeKind.MAPPING.require(item);
      }
      boolean matches = true;
      for (int i = 0; matches && i < texts.size(); i++) {
        String text = written(item, keys.get(i));
        matches = text != null && (texts.get(i).isEmpty() || texts.get(i).equals(text));
      }
      found |= matches;
      if (!matches) {
        kept.add(item);
      } else if (replacement != null) {
        kept.add(replacement);
      }
    }
    if (!found && replacement != null) {
      kept.add(replacement);
    }
    list.clear();
    list.addAll(kept);
  }

  /** Null if the item has no such field. */
  private @Nullable String written(Value item, String key) {
    Value value = item instanceof MapValue map ? map.get(key) : null;
    String text = value == null ? null : NodeKind.textOf(value);
    steps.take(text == null ? 1 : 2 + text.length() / 100);
    return text;
  }
}
