package dev.fleetgate.policies.model.value;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes JSON values share the strings, sets of keys and whole subtrees that they have in common,
 * and counts the heap that is left to each. A part is shared from its second occurrence on, so that
 * UIDs and the like take no room here. One thread at a time.
 */
public final class ValueInterner {
  private static final int MIN_HASHES = 1 << 8;
  private static final int MAX_HASHES = 1 << 16;
  private static final int BUCKET = 8;

  /**
   * A value with its size.
   *
   * @param value equal to the one that was given, with its members in the same order
   * @param bytes of heap, without the shared parts
   */
  public record Interned(Value value, long bytes) {}

  /** A sequence of shared parts, compared by identity, which no input can make collide. */
  private static final class Parts {
    private final Object owner;
    private final Object[] parts;
    private final int hash;

    Parts(Object owner, Object[] parts) {
      this.owner = owner;
      this.parts = parts;
      int sum = System.identityHashCode(owner);
      for (Object part : parts) {
        sum = 31 * sum + System.identityHashCode(part);
      }
      hash = sum;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      if (!(other instanceof Parts that)
          || owner != that.owner
          || parts.length != that.parts.length) {
        return false;
      }
      for (int i = 0; i < parts.length; i++) {
        if (parts[i] != that.parts[i]) {
          return false;
        }
      }
      return true;
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  private final Map<String, Value> strings = new HashMap<>();
  private final Map<Long, Value> numbers = new HashMap<>();
  private final Map<Parts, Value> containers = new HashMap<>();

  /** For each sequence of keys, a map without values whose keys and index others share. */
  private final Map<Parts, Value> shapes = new HashMap<>();

  /** The hashes of recent parts. One that is lost or mistaken costs only memory. */
  private int[] seen = new int[MIN_HASHES];

  private long occurrences;
  private long sharedBytes;
  private long sharedLimit;

  /** The unshared bytes of the value being interned. A part that adds nothing to it is shared. */
  private long ownBytes;

  /** The content hash of the part interned last, so a subtree is shared as a whole. */
  private int contentHash;

  /**
   * Shares what it can of the value, and counts the rest.
   *
   * @param limit the size of the shared parts from which no further one is added
   */
  public Interned intern(Value value, long limit) {
    sharedLimit = limit;
    ownBytes = 0;
    Value interned = intern(value);
    return new Interned(interned, ownBytes);
  }

  public long sharedBytes() {
    return sharedBytes + HeapSizes.array(4L * seen.length);
  }

  private Value intern(Value value) {
    if (value instanceof StringValue string) {
      return string(string.value());
    }
    contentHash = 0;
    if (value instanceof MapValue map) {
      return map.size() == 0 ? MapValue.EMPTY : map(map);
    }
    if (value instanceof ListValue list) {
      return list.size() == 0 ? ListValue.EMPTY : list(list);
    }
    contentHash = value.hashCode();
    if (value instanceof IntValue number) {
      Value known = numbers.get(number.value());
      return known != null ? known : offer(numbers, number.value(), value, HeapSizes.NUMBER);
    }
    ownBytes += value instanceof DoubleValue ? HeapSizes.NUMBER : 0;
    return value;
  }

  private Value string(String text) {
    contentHash = text.hashCode();
    Value known = strings.get(text);
    return known != null
        ? known
        : offer(strings, text, new StringValue(text), HeapSizes.object(1) + HeapSizes.string(text));
  }

  private Value list(ListValue list) {
    long before = ownBytes;
    Value[] items = new Value[list.size()];
    int hash = 1;
    for (int i = 0; i < items.length; i++) {
      items[i] = intern(list.get(i));
      hash = 31 * hash + contentHash;
    }
    contentHash = hash;
    long bytes = HeapSizes.object(1) + HeapSizes.references(items.length);
    return container(containers, ListValue.EMPTY, items, ListValue.of(items), bytes, before);
  }

  private Value map(MapValue map) {
    long before = ownBytes;
    MapValue shape = shape(map);
    Value[] values = new Value[map.size()];
    int hash = contentHash;
    for (int i = 0; i < values.length; i++) {
      values[i] = intern(map.valueAt(i));
      hash = 31 * hash + contentHash;
    }
    contentHash = hash;
    long bytes = HeapSizes.object(5) + HeapSizes.references(values.length);
    return container(containers, shape, values, shape.withValues(values), bytes, before);
  }

  private MapValue shape(MapValue map) {
    long before = ownBytes;
    String[] keys = new String[map.size()];
    int hash = 2;
    for (int i = 0; i < keys.length; i++) {
      keys[i] = string(map.keyAt(i)).text();
      hash = 31 * hash + contentHash;
    }
    contentHash = hash;
    Value known = ownBytes == before ? shapes.get(new Parts(MapValue.EMPTY, keys)) : null;
    if (known != null) {
      return (MapValue) known;
    }
    MapValue.Builder shape = MapValue.builder();
    for (String key : keys) {
      shape.put(key, NullValue.NULL);
    }
    long bytes = HeapSizes.references(keys.length);
    if (keys.length > MapValue.SCAN_LIMIT) {
      bytes += HeapSizes.object(3) + keys.length * (HeapSizes.HASH_ENTRY + HeapSizes.object(1));
    }
    if (ownBytes == before) {
      // A shared shape is a map of its own, and its entry has a further copy of the keys.
      bytes += HeapSizes.object(5) + 2 * HeapSizes.references(keys.length);
    }
    return (MapValue) container(shapes, MapValue.EMPTY, keys, shape.build(), bytes, before);
  }

  /** A container can be shared only if all its parts are, so that ownBytes has not grown. */
  private Value container(
      Map<Parts, Value> table, Object owner, Object[] parts, Value made, long bytes, long before) {
    if (ownBytes != before) {
      markSeen(contentHash);
      ownBytes += bytes;
      return made;
    }
    Parts key = new Parts(owner, parts);
    Value known = table.get(key);
    return known != null ? known : offer(table, key, made, bytes);
  }

  private <K> Value offer(Map<K, Value> table, K key, Value value, long bytes) {
    long entry = bytes + HeapSizes.HASH_ENTRY + (key instanceof String ? 0 : HeapSizes.object(3));
    if (markSeen(contentHash) && sharedBytes + entry <= sharedLimit) {
      table.put(key, value);
      sharedBytes += entry;
    } else {
      ownBytes += bytes;
    }
    return value;
  }

  /** True if it was seen before. */
  private boolean markSeen(int hash) {
    if (++occurrences > 4L * seen.length && seen.length < MAX_HASHES) {
      seen = new int[4 * seen.length];
    }
    int bucket = ((hash * 0x9e3779b9) >>> 16) & (seen.length - BUCKET);
    for (int slot = bucket; slot < bucket + BUCKET; slot++) {
      if (seen[slot] == hash) {
        return true;
      }
    }
    // With one slot for each, two parts of every object could push each other out for ever.
    System.arraycopy(seen, bucket, seen, bucket + 1, BUCKET - 1);
    seen[bucket] = hash;
    return false;
  }
}
