package dev.fleetgate.policies.model.value;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The sequences of keys that recur in JSON objects, found by their bytes. Objects with such a
 * sequence share its strings and its index. The strings are interned, as are Java's literals and
 * the names in compiled policies, so a lookup compares identities.
 *
 * <p>The table has a fixed size, of less than 4 MiB. A new sequence displaces an old one, so input
 * can neither grow it nor keep others out for good. Threads use it without locks: entries are
 * immutable, and a lost write costs only time.
 */
final class SharedKeys {
  static final int SLOTS = 1024;

  private static final int WAYS = 4;
  private static final int MAX_TEXT = 768;

  /** {@code text} is the keys as they were written, each with its closing quote. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Entry(int hash, byte[] text, MapValue template) {}

  private final @Nullable Entry[] entries = new Entry[SLOTS];

  private final int missesPerEntry;

  /**
   * Takes in one of so many sequences that it misses, at random. A common sequence is then soon
   * here, and those of single objects seldom displace it.
   */
  SharedKeys(int missesPerEntry) {
    this.missesPerEntry = missesPerEntry;
  }

  /**
   * A map with these keys; null if they are not shared.
   *
   * @param bounds from {@code from} to {@code to}, the start and end of each key in the document
   */
  @Nullable MapValue find(int hash, byte[] json, int[] bounds, int from, int to) {
    int first = firstSlot(hash);
    for (int slot = first; slot < first + WAYS; slot++) {
      Entry entry = entries[slot];
      if (entry != null && entry.hash == hash && matches(entry.text, json, bounds, from, to)) {
        return entry.template;
      }
    }
    return null;
  }

  private static boolean matches(byte[] text, byte[] json, int[] bounds, int from, int to) {
    int at = 0;
    for (int i = from; i < to; i += 2) {
      int end = at + bounds[i + 1] - bounds[i];
      if (end > text.length || !Arrays.equals(text, at, end, json, bounds[i], bounds[i + 1])) {
        return false;
      }
      at = end;
    }
    return at == text.length;
  }

  /** Shares the keys of a map that {@link #find} missed, by chance. True if it did. */
  boolean offer(MapValue map, int hash, byte[] json, int[] bounds, int from, int to) {
    if (ThreadLocalRandom.current().nextInt(missesPerEntry) != 0) {
      return false;
    }
    int length = 0;
    for (int i = from; i < to; i += 2) {
      length += bounds[i + 1] - bounds[i];
    }
    boolean distinct = 2 * map.size() == to - from;
    if (!distinct || map.size() > KeyIndex.MAX_COMPACT || length > MAX_TEXT) {
      return false;
    }
    byte[] text = new byte[length];
    for (int i = from, at = 0; i < to; at += bounds[i + 1] - bounds[i], i += 2) {
      System.arraycopy(json, bounds[i], text, at, bounds[i + 1] - bounds[i]);
    }
    entries[slotToFill(hash)] = new Entry(hash, text, map.template());
    return true;
  }

  private int slotToFill(int hash) {
    int first = firstSlot(hash);
    for (int slot = first; slot < first + WAYS; slot++) {
      if (entries[slot] == null) {
        return slot;
      }
    }
    return first + ThreadLocalRandom.current().nextInt(WAYS);
  }

  private static int firstSlot(int hash) {
    return ((hash * 0x9e3779b9) >>> 20) & (SLOTS - WAYS);
  }
}
