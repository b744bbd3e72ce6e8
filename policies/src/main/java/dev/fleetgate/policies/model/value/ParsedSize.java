package dev.fleetgate.policies.model.value;

import java.util.Arrays;

/**
 * An upper bound on the heap that {@link Json#parse(byte[])} takes for a document, found without
 * parsing it. It assumes references of four bytes, as in any heap below 32 GiB.
 *
 * @param kept the bytes of the value
 * @param scratch the most that the parser holds besides
 */
public record ParsedSize(long kept, long scratch) {
  /** The heap for each byte of the densest JSON: lists that hold one list each. */
  private static final int MAX_HEAP_PER_BYTE = 24;

  /** For any document of this length. */
  public static ParsedSize ofDensest(int length) {
    return new ParsedSize((long) MAX_HEAP_PER_BYTE * length, 0);
  }

  /** Reads the document once. If it is not JSON, this covers what is parsed before the error. */
  public static ParsedSize of(byte[] json) {
    // The parser also takes UTF-16 and UTF-32, which it detects by such bytes.
    for (int i = 0; i < Math.min(4, json.length); i++) {
      if (json[i] == 0 || json[i] == (byte) 0xFE || json[i] == (byte) 0xFF) {
        return ofDensest(json.length);
      }
    }
    return new Scanner(json).scan();
  }

  private static final class Scanner {
    private static final int REFERENCE = 4;
    private static final int ARRAY = 16;
    private static final int STRING = 24;
    private static final int STRING_VALUE = 16;
    private static final int LIST_VALUE = 16;
    private static final int MAP_VALUE = 32;
    private static final int NUMBER_VALUE = 24;

    /** A hash map's node, its part of the table, and a boxed position. */
    private static final int INDEX_ENTRY = 60;

    private static final int REMEMBERED_NAMES = 512;

    private final byte[] json;

    /** For each level that is open: the members so far, and whether it is a map. */
    private final int[] members = new int[Json.MAX_DEPTH + 1];

    private final boolean[] isMap = new boolean[Json.MAX_DEPTH + 1];

    /** Where a name was last met, by its hash. Empty if the parser will not share names. */
    private final int[] names;

    /** Whether that name was met more than once. */
    private final boolean[] repeated;

    /** How many more maps may keep an index alive that {@link SharedKeys} has dropped. */
    private int sharedIndexes;

    private int depth;
    private int newNames;
    private long kept;
    private long scratch;

    Scanner(byte[] json) {
      this.json = json;
      this.names = new int[json.length > Json.SHARE_NAMES_ABOVE ? REMEMBERED_NAMES : 0];
      this.repeated = new boolean[names.length];
      this.sharedIndexes = isCommon() ? SharedKeys.SLOTS + CommonJsonReader.MAX_NEWLY_SHARED : 0;
    }

    private boolean isCommon() {
      return json.length <= CommonJsonReader.MAX_BYTES;
    }

    ParsedSize scan() {
      int at = 0;
      boolean nameIsNext = false;
      while (at < json.length) {
        byte next = json[at++];
        switch (next) {
          case ' ', '\n', '\r', '\t', ':' -> {}
          case ',' -> nameIsNext = isMap[depth];
          case '{', '[' -> {
            if (depth == Json.MAX_DEPTH) {
              return finish();
            }
            members[depth++]++;
            members[depth] = 0;
            nameIsNext = next == '{';
            isMap[depth] = nameIsNext;
          }
          case '}', ']' -> close();
          case '"' -> {
            at = string(at, nameIsNext);
            nameIsNext = false;
          }
          default -> at = scalar(at - 1);
        }
      }
      return finish();
    }

    private ParsedSize finish() {
      while (depth > 0) {
        close();
      }
      long sharing = names.length == 0 ? 0 : Math.min(newNames, Json.MAX_SHARED_NAMES);
      return new ParsedSize(kept, scratch + sharing * INDEX_ENTRY);
    }

    /** Empty maps and lists are constants. */
    private void close() {
      if (depth == 0) {
        return;
      }
      long count = members[depth];
      long array = aligned(ARRAY + REFERENCE * count);
      if (count > 0 && isMap[depth]) {
        kept +=
            MAP_VALUE + 2 * array + (count > MapValue.SCAN_LIMIT ? INDEX_ENTRY * (count + 1) : 0);
        kept += count > 1 && sharedIndexes-- > 0 ? KeyIndex.compactBytes(count) : 0;
        scratch = Math.max(scratch, 4 * array);
      } else if (count > 0) {
        kept += LIST_VALUE + array;
        scratch = Math.max(scratch, 2 * array);
      }
      depth--;
    }

    /** Gives the position after its closing quote. */
    private int string(int start, boolean isName) {
      int at = start;
      boolean wide = false;
      while (at < json.length && json[at] != '"') {
        byte next = json[at++];
        if (next == '\\') {
          wide |= isWideEscape(at++);
        }
        wide |= next < 0;
      }
      int end = Math.min(at, json.length);
      long characters = aligned(ARRAY + (wide ? 2L : 1L) * (end - start));
      // The parser gathers a string as chars, and then joins them.
      scratch = Math.max(scratch, 2L * (end - start) + characters);
      if (!isName) {
        members[depth]++;
        kept += STRING_VALUE + STRING + characters;
      } else if (!isShared(start, end)) {
        newNames++;
        kept += STRING + characters;
      }
      return end + 1;
    }

    /** Go writes {@code <}, {@code >} and {@code &} as escapes, and those take one byte. */
    private boolean isWideEscape(int at) {
      return at + 2 < json.length
          && json[at] == 'u'
          && (json[at + 1] != '0' || json[at + 2] != '0');
    }

    /** True only if the parser is sure to have the name already. */
    private boolean isShared(int start, int end) {
      if (names.length == 0 || newNames >= Json.MAX_SHARED_NAMES || end == json.length) {
        return false;
      }
      int hash = 0;
      for (int i = start; i < end; i++) {
        hash = 31 * hash + json[i];
      }
      int slot = Math.floorMod(hash, names.length);
      int earlier = names[slot];
      names[slot] = start;
      // With the closing quotes, so that a name does not pass for a longer one.
      boolean known =
          earlier > 0
              && Arrays.equals(json, earlier, earlier + end - start + 1, json, start, end + 1);
      // Shared keys are a second copy of a name.
      boolean shared = known && (repeated[slot] || !isCommon());
      repeated[slot] = known;
      return shared;
    }

    /** Literals and whole numbers of up to three digits are constants. */
    private int scalar(int start) {
      int at = start;
      boolean digits = true;
      do {
        digits &= json[at] >= '0' && json[at] <= '9';
        at++;
      } while (at < json.length && continuesScalar(json[at]));
      boolean literal = json[start] == 't' || json[start] == 'f' || json[start] == 'n';
      members[depth]++;
      kept += literal || (digits && at - start <= 3) ? 0 : NUMBER_VALUE;
      return at;
    }

    private static boolean continuesScalar(byte next) {
      return Character.isLetterOrDigit(next) || next == '.' || next == '-' || next == '+';
    }

    private static long aligned(long bytes) {
      return (bytes + 7) & ~7;
    }
  }
}
