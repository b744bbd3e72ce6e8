package dev.fleetgate.policies.model.value;

import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a key's position, for all the maps that share one array of keys. */
final class KeyIndex {
  /** The most keys in a compact index, whose search is linear if their hashes collide. */
  static final int MAX_COMPACT = 32;

  private static final byte[] NO_SLOTS = {};

  /** By hash, with linear probing: a position plus one, or zero for a free slot. */
  private final byte[] slots;

  private final @Nullable Map<String, Integer> positions;
  private volatile int @Nullable [] sorted;

  private KeyIndex(byte[] slots, @Nullable Map<String, Integer> positions) {
    this.slots = slots;
    this.positions = positions;
  }

  /** For any number of keys. It takes the map over. */
  static KeyIndex of(Map<String, Integer> positions) {
    return new KeyIndex(NO_SLOTS, positions);
  }

  /** For one to {@link #MAX_COMPACT} distinct keys. */
  static KeyIndex compact(String[] keys) {
    byte[] slots = new byte[8 * Integer.highestOneBit(keys.length)];
    for (int position = 0; position < keys.length; position++) {
      int slot = spread(keys[position].hashCode());
      while (slots[slot & (slots.length - 1)] != 0) {
        slot++;
      }
      slots[slot & (slots.length - 1)] = (byte) (position + 1);
    }
    return new KeyIndex(slots, null);
  }

  /** The most heap that a compact index takes. */
  static long compactBytes(long keys) {
    return 40 + 8 * keys;
  }

  private static int spread(int hash) {
    return hash ^ (hash >>> 11);
  }

  /** Negative if it is not among the keys. */
  @SuppressWarnings("ReferenceEquality") // Interned keys need no comparison of their text.
  int find(String[] keys, String key) {
    if (positions != null) {
      return positions.getOrDefault(key, -1);
    }
    int hash = key.hashCode();
    for (int slot = spread(hash); ; slot++) {
      int position = slots[slot & (slots.length - 1)] - 1;
      if (position < 0) {
        return position;
      }
      String found = keys[position];
      if (found == key || (found.hashCode() == hash && found.equals(key))) {
        return position;
      }
    }
  }

  /** The keys' positions, in the order of {@link Texts#compare}. */
  int[] sorted(String[] keys) {
    int[] known = sorted;
    if (known == null) {
      String[] inOrder = keys.clone();
      Arrays.sort(inOrder, Texts::compare);
      known = new int[keys.length];
      Arrays.setAll(known, rank -> find(keys, inOrder[rank]));
      sorted = known;
    }
    return known;
  }
}
