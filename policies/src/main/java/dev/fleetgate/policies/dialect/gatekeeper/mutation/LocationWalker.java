package dev.fleetgate.policies.dialect.gatekeeper.mutation;

import dev.fleetgate.policies.dialect.gatekeeper.mutation.FieldPath.Item;
import dev.fleetgate.policies.dialect.gatekeeper.mutation.FieldPath.Member;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows a location through one object, and copies the parents of what changes. Each method gives
 * null if the end of the location was not reached, so that what it would have created on the way is
 * dropped; otherwise the new value, or the same instance if it needs no change.
 */
@SuppressWarnings("ReferenceEquality")
record LocationWalker(FieldPath location, PathTests tests, Leaf leaf, Steps steps) {
  /** Tells apart the fields at one location, by the keys of the items on the way to them. */
  record Position(@Nullable Position parent, Value key) {
    static final Position ROOT = new Position(null, NullValue.NULL);
  }

  /** Gives the value for a field at the location, as {@link FieldEdit#apply} does. */
  interface Leaf {
    @Nullable Value apply(Position position, @Nullable Value current) throws EditException;
  }

  MapValue run(MapValue object) throws EditException {
    return enter(object, 0, Position.ROOT) instanceof MapValue changed ? changed : object;
  }

  /** Applies the segments from this index on, to a value that may be missing. */
  private @Nullable Value enter(@Nullable Value current, int index, Position at)
      throws EditException {
    steps.take(2);
    if (location.get(index) instanceof Item item) {
      if (current == null || current instanceof ListValue) {
        return items(current == null ? ListValue.EMPTY : (ListValue) current, item, index, at);
      }
      throw EditException.mismatch(item, current);
    }
    Member member = (Member) location.get(index);
    if (current == null || current instanceof MapValue) {
      return member(
          current == null ? MapValue.EMPTY : (MapValue) current, member.name(), index, at);
    }
    throw EditException.mismatch(member, current);
  }

  private @Nullable MapValue member(MapValue map, String name, int index, Position at)
      throws EditException {
    Value before = map.get(name);
    if (!tests.allow(index, before != null)) {
      return null;
    }
    Value after = next(before, index, at);
    if (after == null) {
      // Pruning a missing list reaches the end, so Gatekeeper keeps the parents that it created.
      return isLast(index) ? map : null;
    }
    if (after == before) {
      return map;
    }
    steps.take(map.size());
    return map.with(name, after);
  }

  private @Nullable ListValue items(ListValue list, Item item, int index, Position at)
      throws EditException {
    steps.take(list.size());
    int first = find(list, item, index);
    if (!tests.allow(index, first >= 0)) {
      return null;
    }
    if (first < 0) {
      return append(list, item, index, at);
    }
    Value[] changed = null;
    boolean reached = false;
    // Of several items with one key, all are entered but only the first is replaced whole.
    int end = isLast(index) ? first + 1 : list.size();
    for (int i = first; i < end; i++) {
      Value after =
          item.is(list.get(i)) ? next(list.get(i), index, positionOf(list, i, item, at)) : null;
      reached |= after != null;
      if (after != null && after != list.get(i)) {
        changed = changed == null ? list.items().toArray(new Value[0]) : changed;
        changed[i] = after;
      }
    }
    if (changed != null) {
      return ListValue.of(changed);
    }
    return reached ? list : null;
  }

  private static Position positionOf(ListValue list, int i, Item item, Position parent) {
    Value key = list.get(i).at(item.key());
    return new Position(
        parent,
        key instanceof StringValue || key instanceof IntValue
            ? key
            : ListValue.of(new IntValue(i)));
  }

  private int find(ListValue list, Item item, int index) throws EditException {
    for (int i = 0; i < list.size(); i++) {
      if (isLast(index) && !(list.get(i) instanceof MapValue)) {
        throw EditException.notItem(list.get(i));
      }
      if (item.is(list.get(i))) {
        return i;
      }
    }
    return -1;
  }

  private @Nullable ListValue append(ListValue list, Item item, int index, Position at)
      throws EditException {
    Value key = item.value();
    Value added =
        key == null
            ? null
            : next(MapValue.EMPTY.with(item.key(), key), index, new Position(at, key));
    if (added == null) {
      return null;
    }
    List<Value> items = new ArrayList<>(list.items());
    items.add(added);
    return ListValue.copyOf(items);
  }

  private @Nullable Value next(@Nullable Value current, int index, Position at)
      throws EditException {
    return isLast(index) ? leaf.apply(at, current) : enter(current, index + 1, at);
  }

  private boolean isLast(int index) {
    return index == location.size() - 1;
  }
}
