package dev.fleetgate.policies.model.patch;

import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A value while a JSON Patch edits it. Only the maps and lists on an operation's path are opened,
 * and they stay open, so many edits of one list do not copy it many times.
 */
public final class MutableValue {
  private Value value;
  private @Nullable Map<String, MutableValue> members;
  private @Nullable List<MutableValue> items;

  public MutableValue(Value value) {
    this.value = value;
  }

  public boolean isNull() {
    return value.isNull();
  }

  public boolean isList() {
    return value instanceof ListValue;
  }

  /** The number of items, if this is a list. */
  public int length(Steps steps) {
    return isList() ? items(steps).size() : 0;
  }

  public boolean isContainer() {
    return value instanceof MapValue || value instanceof ListValue;
  }

  /** The child; null for a member that a map lacks. A bad index into a list is an error. */
  public @Nullable MutableValue get(String token, Steps steps) throws PatchException {
    if (value instanceof MapValue map) {
      return members(map, steps).get(token);
    }
    List<MutableValue> list = items(steps);
    return list.get(position(index(token), list.size()));
  }

  public void add(String token, MutableValue child, Steps steps) throws PatchException {
    if (value instanceof MapValue map) {
      members(map, steps).put(token, child);
      return;
    }
    List<MutableValue> list = items(steps);
    long index;
    try {
      index = token.equals("-") ? -1 : index(token);
    } catch (PatchException e) {
      throw e.within("value was not a proper array index: '" + Excerpts.shorten(token) + "'");
    }
    int position = position(index, list.size() + 1);
    steps.take((list.size() - position) / 50);
    list.add(position, child);
  }

  public void set(String token, MutableValue child, Steps steps) throws PatchException {
    if (value instanceof MapValue map) {
      members(map, steps).put(token, child);
    } else {
      List<MutableValue> list = items(steps);
      list.set(position(index(token), list.size()), child);
    }
  }

  public MutableValue remove(String token, Steps steps) throws PatchException {
    if (value instanceof MapValue map) {
      MutableValue removed = members(map, steps).remove(token);
      if (removed == null) {
        throw new PatchException(
            "Unable to remove nonexistent key: " + Excerpts.shorten(token) + ": missing value");
      }
      return removed;
    }
    List<MutableValue> list = items(steps);
    int position = position(index(token), list.size());
    steps.take((list.size() - position) / 50);
    return list.remove(position);
  }

  /** The value as edited so far: the original instance, if nothing in it changed. */
  public Value close(Steps steps) throws PatchException {
    return close(0, steps);
  }

  private Value close(int depth, Steps steps) throws PatchException {
    if (depth > Json.MAX_DEPTH) {
      throw JsonSize.tooDeep();
    }
    if (members != null && value instanceof MapValue map) {
      steps.take(3L * members.size());
      MapValue.Builder closed = MapValue.builder();
      boolean changed = members.size() != map.size();
      for (Map.Entry<String, MutableValue> member : members.entrySet()) {
        Value child = member.getValue().close(depth + 1, steps);
        changed = changed || !JsonEquality.identical(child, map.get(member.getKey()));
        closed.put(member.getKey(), child);
      }
      value = changed ? closed.build() : map;
    } else if (items != null && value instanceof ListValue list) {
      steps.take(items.size());
      Value[] closed = new Value[items.size()];
      boolean changed = closed.length != list.size();
      for (int i = 0; i < closed.length; i++) {
        closed[i] = items.get(i).close(depth + 1, steps);
        changed = changed || !JsonEquality.identical(closed[i], list.get(i));
      }
      value = changed ? ListValue.of(closed) : list;
    }
    members = null;
    items = null;
    return value;
  }

  private Map<String, MutableValue> members(MapValue map, Steps steps) {
    if (members == null) {
      steps.take(2L * map.size());
      members = new LinkedHashMap<>();
      for (int i = 0; i < map.size(); i++) {
        members.put(map.keyAt(i), new MutableValue(map.valueAt(i)));
      }
    }
    return members;
  }

  private List<MutableValue> items(Steps steps) {
    if (items == null) {
      List<Value> values = value.items();
      steps.take(values.size());
      items = new ArrayList<>(values.size() + 1);
      for (Value item : values) {
        items.add(new MutableValue(item));
      }
    }
    return items;
  }

  /** As the API server reads an index: a sign and leading zeros are fine. */
  public static long index(String token) throws PatchException {
    int start = token.startsWith("-") || token.startsWith("+") ? 1 : 0;
    boolean digits = token.length() > start;
    for (int i = start; digits && i < token.length(); i++) {
      digits = token.charAt(i) >= '0' && token.charAt(i) <= '9';
    }
    if (!digits) {
      throw notAnIndex(token, "invalid syntax");
    }
    try {
      return Long.parseLong(token);
    } catch (NumberFormatException e) {
      throw notAnIndex(token, "value out of range");
    }
  }

  private static PatchException notAnIndex(String token, String why) {
    return new PatchException("strconv.Atoi: parsing " + Excerpts.excerpt(token) + ": " + why);
  }

  /** A negative index counts from the end. */
  private static int position(long index, int places) throws PatchException {
    if (index >= places || index < -places) {
      throw new PatchException(
          "Unable to access invalid index: " + index + ": invalid index referenced");
    }
    return (int) (index < 0 ? index + places : index);
  }
}
