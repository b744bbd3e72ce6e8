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
  private static final int MAX_WORDS = 96;

  @SuppressWarnings("ArrayRecordComponent")
  private record Entry(long hash, long[] words, MapValue template) {}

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
   * @param words from {@code from} to {@code to}, the keys as they were written. Each ends with its
   *     closing quote, and is filled up to whole words with zeros.
   */
  @Nullable MapValue find(long[] words, int from, int to) {
    long hash = hash(words, from, to);
    int first = firstSlot(hash);
    for (int slot = first; slot < first + WAYS; slot++) {
      Entry entry = entries[slot];
      if (entry != null
          && entry.hash == hash
          && Arrays.equals(entry.words, 0, entry.words.length, words, from, to)) {
        return entry.template;
      }
    }
    return null;
  }

  /** Shares the keys, all distinct, of a map that {@link #find} missed. True if it did. */
  boolean offer(MapValue map, long[] words, int from, int to) {
    if (map.size() > KeyIndex.MAX_COMPACT
        || to - from > MAX_WORDS
        || ThreadLocalRandom.current().nextInt(missesPerEntry) != 0) {
      return false;
    }
    long hash = hash(words, from, to);
    entries[slotToFill(hash)] =
        new Entry(hash, Arrays.copyOfRange(words, from, to), map.template());
    return true;
  }

  private static long hash(long[] words, int from, int to) {
    long hash = 0;
    for (int i = from; i < to; i++) {
      hash = (hash + words[i]) * 0x9e3779b97f4a7c15L;
    }
    return hash;
  }

  private int slotToFill(long hash) {
    int first = firstSlot(hash);
    for (int slot = first; slot < first + WAYS; slot++) {
      if (entries[slot] == null) {
        return slot;
      }
    }
    return first + ThreadLocalRandom.current().nextInt(WAYS);
  }

  private static int firstSlot(long hash) {
    return (int) (hash >>> 54) & (SLOTS - WAYS);
  }
}
