package dev.fleetgate.policies.model.value;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A JSON object. Members keep their order and can be read by position. */
public final class MapValue implements Value {
  public static final MapValue EMPTY = new MapValue(new String[0], new Value[0], null);

  /** Up to this size a scan beats hashing, and nearly every Kubernetes object is below it. */
  static final int SCAN_LIMIT = 16;

  private final String[] keys;

  /** Null where a value is withheld. */
  private final @Nullable Value[] values;

  private final @Nullable KeyIndex index;

  /** Made when it is first asked for, and then shared by all the policies that see this map. */
  private volatile int @Nullable [] sorted;

  /** Null except in the copies that a {@link ReadLog} makes. */
  private final ReadLog.@Nullable Node watcher;

  private MapValue(String[] keys, @Nullable Value[] values, @Nullable KeyIndex index) {
    this(keys, values, index, null);
  }

  private MapValue(
      String[] keys,
      @Nullable Value[] values,
      @Nullable KeyIndex index,
      ReadLog.@Nullable Node watcher) {
    this.watcher = watcher;
    this.keys = keys;
    this.values = values;
    this.index = index;
  }

  public static Builder builder() {
    return new Builder();
  }

  public int size() {
    return keys.length;
  }

  public String keyAt(int position) {
    return keys[position];
  }

  public Value valueAt(int position) {
    Value value = stored(position);
    return watcher == null ? value : watcher.member(keys[position], value);
  }

  private Value stored(int position) {
    Value value = values[position];
    if (value == null) {
      throw new WithheldException();
    }
    return value;
  }

  /** The position of the member whose key has this rank by {@link Texts#compare}. */
  public int positionOfRank(int rank) {
    int[] positions = sorted;
    if (positions == null) {
      positions = index != null ? index.sorted(keys) : sortPositions();
      sorted = positions;
    }
    return positions[rank];
  }

  private int[] sortPositions() {
    int[] positions = new int[keys.length];
    // Insertion sort: the JDK cannot sort ints by a comparator, and these are few.
    for (int next = 1; next < keys.length; next++) {
      int rank = next;
      for (; rank > 0 && Texts.compare(keys[positions[rank - 1]], keys[next]) > 0; rank--) {
        positions[rank] = positions[rank - 1];
      }
      positions[rank] = next;
    }
    return positions;
  }

  /** A copy with the same keys, which throws {@link WithheldException} when a value is read. */
  public MapValue withheld() {
    return new MapValue(keys, new Value[keys.length], index);
  }

  /** As {@link #withheld()}, for some of the values. */
  public MapValue withheld(Predicate<Value> which) {
    @Nullable Value[] rest = values.clone();
    for (int i = 0; i < rest.length; i++) {
      if (which.test(valueAt(i))) {
        rest[i] = null;
      }
    }
    return new MapValue(keys, rest, index);
  }

  /**
   * A map with this one's keys, and a value for each in their order. It shares the keys, and takes
   * the array over.
   */
  public MapValue withValues(Value[] others) {
    return new MapValue(keys, others, index);
  }

  /** These keys without values, interned and indexed for many maps to share. */
  MapValue template() {
    String[] interned = new String[keys.length];
    Arrays.setAll(interned, position -> keys[position].intern());
    KeyIndex compact = keys.length > 1 ? KeyIndex.compact(interned) : null;
    return new MapValue(interned, new Value[keys.length], compact);
  }

  /** An equal map, which tells the watcher of each member that is asked for. */
  MapValue watchedBy(ReadLog.Node node) {
    return new MapValue(keys, values, index, node);
  }

  /** Negative if it has no such member. */
  public int positionOf(String key) {
    return index != null ? index.find(keys, key) : scan(keys, keys.length, key);
  }

  public boolean isWithheld(String key) {
    int position = positionOf(key);
    return position >= 0 && values[position] == null;
  }

  /** The member of that name. Unlike {@link #at}, it tells a missing member from a null one. */
  public @Nullable Value get(String key) {
    int position = positionOf(key);
    if (position >= 0) {
      return valueAt(position);
    }
    if (watcher != null) {
      watcher.missing(key);
    }
    return null;
  }

  @Override
  public Value at(String key) {
    Value value = get(key);
    return value == null ? NullValue.NULL : value;
  }

  public List<String> keys() {
    return List.of(keys);
  }

  public void forEach(BiConsumer<String, Value> action) {
    for (int i = 0; i < keys.length; i++) {
      action.accept(keys[i], valueAt(i));
    }
  }

  /** A copy with the member replaced in its place, or added last. */
  public MapValue with(String key, Value value) {
    int position = positionOf(key);
    if (position < 0) {
      Builder longer = builder();
      for (int i = 0; i < keys.length; i++) {
        longer.put(keys[i], stored(i));
      }
      MapValue added = longer.put(key, value).build();
      return watcher == null ? added : added.watchedBy(watcher);
    }
    @Nullable Value[] changed = values.clone();
    changed[position] = value;
    return new MapValue(keys, changed, index, watcher);
  }

  /** A copy without the member; this same map if it has none of that name. */
  public MapValue without(String key) {
    int position = positionOf(key);
    if (position < 0) {
      return this;
    }
    Builder rest = builder();
    for (int i = 0; i < keys.length; i++) {
      if (i != position) {
        rest.put(keys[i], valueAt(i));
      }
    }
    return rest.build();
  }

  private static int scan(String[] keys, int size, String key) {
    for (int i = 0; i < size; i++) {
      if (keys[i].equals(key)) {
        return i;
      }
    }
    return -1;
  }

  /** The members whose values pass the test. */
  public MapValue filter(Predicate<Value> test) {
    Builder kept = builder();
    forEach(
        (key, value) -> {
          if (test.test(value)) {
            kept.put(key, value);
          }
        });
    return kept.build();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (this == other) {
      return true;
    }
    if (!(other instanceof MapValue map) || map.size() != size()) {
      return false;
    }
    for (int i = 0; i < keys.length; i++) {
      int position = map.positionOf(keys[i]);
      Value theirs = position < 0 ? null : map.stored(position);
      if (!stored(i).equals(theirs)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    int hash = 0;
    for (int i = 0; i < keys.length; i++) {
      hash += keys[i].hashCode() ^ stored(i).hashCode();
    }
    return hash;
  }

  @Override
  public String toString() {
    StringJoiner members = new StringJoiner(", ", "{", "}");
    forEach((key, value) -> members.add(key + ": " + value));
    return members.toString();
  }

  /** Collects members; of two with one name the later wins. Not to be used after {@link #build}. */
  public static final class Builder {
    private String[] keys = new String[8];
    private Value[] values = new Value[8];
    private int size;

    /** A Bloom filter of the keys so far, so that most new keys need no search for a duplicate. */
    private long keyBits;

    private @Nullable Map<String, Integer> index;

    private Builder() {}

    public Builder put(String key, Value value) {
      long mark = key.isEmpty() ? 1 : 1L << (5 * key.length() + key.charAt(0));
      int position = (keyBits & mark) == 0 ? -1 : find(key);
      keyBits |= mark;
      if (position >= 0) {
        values[position] = value;
        return this;
      }
      if (size == keys.length) {
        keys = Arrays.copyOf(keys, size * 2);
        values = Arrays.copyOf(values, size * 2);
      }
      keys[size] = key;
      values[size++] = value;
      if (size > SCAN_LIMIT) {
        if (index == null) {
          index = new HashMap<>();
        }
        for (int i = index.size(); i < size; i++) {
          index.put(keys[i], i);
        }
      }
      return this;
    }

    private int find(String key) {
      return index != null ? index.getOrDefault(key, -1) : scan(keys, size, key);
    }

    public Builder put(String key, String value) {
      return put(key, new StringValue(value));
    }

    public Builder put(String key, long value) {
      return put(key, new IntValue(value));
    }

    public Builder put(String key, boolean value) {
      return put(key, BoolValue.of(value));
    }

    /** Leaves an empty string out, as Kubernetes does. */
    public Builder putUnlessEmpty(String key, String value) {
      return value.isEmpty() ? this : put(key, value);
    }

    public Builder putAll(MapValue members) {
      members.forEach(this::put);
      return this;
    }

    public MapValue build() {
      return size == 0
          ? EMPTY
          : new MapValue(
              Arrays.copyOf(keys, size),
              Arrays.copyOf(values, size),
              index == null ? null : KeyIndex.of(index));
    }
  }
}
