package dev.fleetgate.policies.model.patch;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Merges a partial object into a whole one, as server-side apply would but without field owners.
 * Null clears a scalar or anything atomic, and leaves a mergeable map or list as it is.
 */
public final class ApplyConfiguration {
  private static final int UNNAMED = -1;

  private final Steps steps;

  private final boolean keepsEmpty;

  private ApplyConfiguration(Steps steps, boolean keepsEmpty) {
    this.steps = steps;
    this.keepsEmpty = keepsEmpty;
  }

  /** Returns the same object if the configuration changes nothing. */
  public static MapValue merge(MapValue object, MapValue configuration, Schema schema, Steps steps)
      throws PatchException {
    return merge(object, configuration, schema, steps, false);
  }

  /** The same, but a field that it makes null or empty stays, as in an object without a Go type. */
  public static MapValue mergeUnstructured(
      MapValue object, MapValue configuration, Schema schema, Steps steps) throws PatchException {
    return merge(object, configuration, schema, steps, true);
  }

  private static MapValue merge(
      MapValue object, MapValue configuration, Schema schema, Steps steps, boolean keepsEmpty)
      throws PatchException {
    try {
      if (JsonSize.of(configuration, JsonSize.LIMIT, steps) > JsonSize.LIMIT) {
        throw new PatchException("the configuration is larger than " + JsonSize.LIMIT + " bytes");
      }
      // The API server overwrites these two with the object's own.
      MapValue wanted = configuration.without("apiVersion").without("kind");
      TypeCheck.ofConfiguration(wanted, schema, steps);
      AtomicFields.requireNone(wanted, schema, steps);
      TypeCheck.ofObject(object, schema, steps);
      MapValue merged =
          new ApplyConfiguration(steps, keepsEmpty).mergeMembers(object, wanted, schema);
      JsonSize.checkGrowth(object, merged, steps);
      return merged;
    } catch (PatchException e) {
      throw e.within("error applying patch");
    }
  }

  private Value mergeValue(Value live, Value wanted, Schema schema) throws PatchException {
    steps.take(3);
    if (wanted instanceof MapValue members && !schema.isAtomicMap()) {
      return mergeMembers(live instanceof MapValue map ? map : MapValue.EMPTY, members, schema);
    }
    if (wanted instanceof ListValue items) {
      ListKeys keys = schema.listKeys();
      if (keys != null) {
        ListValue present = live instanceof ListValue list ? list : ListValue.EMPTY;
        return mergeItems(present, items, keys, schema.items());
      }
    }
    boolean stays =
        wanted.isNull() ? hasMergeableParts(live, schema) : JsonEquality.same(live, wanted, steps);
    // The API server would not read 2.0 into an integer field from the patch that it is sent.
    return stays ? live : JsonEquality.canonical(wanted);
  }

  private static boolean hasMergeableParts(Value live, Schema schema) {
    return live instanceof MapValue map
        ? map.size() > 0 && !schema.isAtomicMap()
        : !live.items().isEmpty() && schema.listKeys() != null;
  }

  private MapValue mergeMembers(MapValue live, MapValue wanted, Schema schema)
      throws PatchException {
    steps.take(2L * wanted.size());
    MapValue.Builder changes = MapValue.builder();
    Set<String> cleared = new HashSet<>();
    for (int i = 0; i < wanted.size(); i++) {
      String name = wanted.keyAt(i);
      Schema member = Objects.requireNonNull(schema.member(name), "checked before the merge");
      Value present = live.get(name);
      Value merged = mergeValue(live.at(name), wanted.valueAt(i), member);
      if (JsonEquality.identical(merged, present)) {
        continue;
      }
      if (keepsEmpty || !member.omits(merged)) {
        changes.put(name, merged);
      } else if (present != null) {
        cleared.add(name);
      }
    }
    MapValue changed = changes.build();
    if (changed.size() == 0 && cleared.isEmpty()) {
      return live;
    }
    steps.take(3L * (live.size() + changed.size()));
    MapValue.Builder result = MapValue.builder();
    for (int i = 0; i < live.size(); i++) {
      if (!cleared.contains(live.keyAt(i))) {
        result.put(live.keyAt(i), live.valueAt(i));
      }
    }
    return result.putAll(changed).build();
  }

  /**
   * The items that the configuration names end up in its order. The others keep theirs, and come as
   * early as they can without overtaking a named item that is still in its place. Where the object
   * repeats a key that is named, the configuration's item replaces all those items.
   */
  private ListValue mergeItems(ListValue live, ListValue wanted, ListKeys keys, Schema schema)
      throws PatchException {
    steps.take(10 + 3L * (live.size() + wanted.size()));
    Map<String, Integer> positions = new HashMap<>();
    for (int i = 0; i < wanted.size(); i++) {
      positions.put(keys.identify(wanted.get(i), steps), i);
    }
    int[] namedAt = new int[live.size()];
    BitSet shared = new BitSet();
    Value[] bases = new Value[wanted.size()];
    Arrays.fill(bases, NullValue.NULL);
    for (int i = 0; i < live.size(); i++) {
      int position = positions.getOrDefault(keys.identify(live.get(i), steps), UNNAMED);
      namedAt[i] = position;
      if (position != UNNAMED) {
        bases[position] = shared.get(position) ? NullValue.NULL : live.get(i);
        shared.set(position);
      }
    }
    List<Value> merged = new ArrayList<>();
    int next = 0;
    int awaited = shared.nextSetBit(0);
    for (int i = 0; i < live.size(); i++) {
      if (namedAt[i] == UNNAMED) {
        merged.add(live.get(i));
      } else if (namedAt[i] == awaited) {
        for (; next <= awaited; next++) {
          merged.add(mergeValue(bases[next], wanted.get(next), schema));
        }
        awaited = shared.nextSetBit(next);
      } else if (awaited < 0 && next < wanted.size()) {
        // As in Kubernetes, a new item takes the place of a repetition that is dropped.
        merged.add(mergeValue(bases[next], wanted.get(next), schema));
        next++;
      }
    }
    for (; next < wanted.size(); next++) {
      merged.add(mergeValue(bases[next], wanted.get(next), schema));
    }
    return isUnchanged(live, merged) ? live : ListValue.copyOf(merged);
  }

  private static boolean isUnchanged(ListValue live, List<Value> merged) {
    boolean unchanged = live.size() == merged.size();
    for (int i = 0; unchanged && i < live.size(); i++) {
      unchanged = JsonEquality.identical(live.get(i), merged.get(i));
    }
    return unchanged;
  }
}
