package dev.fleetgate.policies.model.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fast path of {@link Json#parse(byte[])}, for short and well-formed UTF-8 such as an API
 * server sends. It leaves any other document to Jackson, so it words no error itself. It makes no
 * string for a key that {@link SharedKeys} has.
 */
final class CommonJsonReader {
  /** Its stacks are then too small to need counting. */
  static final int MAX_BYTES = 64 << 10;

  /** So that one document displaces few shared keys, and interns few strings. */
  static final int MAX_NEWLY_SHARED = 8;

  private static final int MAX_LONG_DIGITS = 18;
  private static final int MAX_NUMBER_LENGTH = 100;

  private static final class Uncommon extends Exception {
    private Uncommon() {
      super(null, null, false, false);
    }
  }

  private final byte[] json;
  private final JsonBytes text;
  private final SharedKeys sharedKeys;
  private final @Nullable Map<String, String> names;
  private int at;
  private int newlyShared;

  /** The members and items of all open containers. */
  private Value[] values = new Value[64];

  private int valueCount;

  /** For each of those that is a member, where the text of its key starts. */
  private int[] keyStarts = new int[values.length];

  /** The keys of all open objects, as {@link SharedKeys#find} takes them. */
  private long[] keyWords = new long[96];

  private int wordCount;

  private CommonJsonReader(
      byte[] json, SharedKeys sharedKeys, @Nullable Map<String, String> names) {
    this.json = json;
    this.text = new JsonBytes(json);
    this.sharedKeys = sharedKeys;
    this.names = names;
  }

  /** Null if the document is left to Jackson. {@code names} is for {@link Json#shared}. */
  static @Nullable Value read(
      byte[] json, SharedKeys sharedKeys, @Nullable Map<String, String> names) {
    if (json.length > MAX_BYTES) {
      return null;
    }
    CommonJsonReader reader = new CommonJsonReader(json, sharedKeys, names);
    try {
      Value value = reader.value(reader.nextToken(), 0);
      return reader.nextToken() == 0 && reader.at > json.length ? value : null;
    } catch (Uncommon uncommon) {
      return null;
    }
  }

  /** Zero past the end, which no rule accepts. */
  private byte byteAt(int position) {
    return position < json.length ? json[position] : 0;
  }

  /** The first byte of the next token. */
  private byte nextToken() {
    byte next = byteAt(at++);
    while (next <= ' ' && (next == ' ' || next == '\n' || next == '\r' || next == '\t')) {
      next = byteAt(at++);
    }
    return next;
  }

  private static void require(boolean common) throws Uncommon {
    if (!common) {
      throw new Uncommon();
    }
  }

  private Value value(byte first, int depth) throws Uncommon {
    return switch (first) {
      case '"' -> new StringValue(string());
      case '{' -> map(depth + 1);
      case '[' -> list(depth + 1);
      case 't' -> literal("rue", BoolValue.TRUE);
      case 'f' -> literal("alse", BoolValue.FALSE);
      case 'n' -> literal("ull", NullValue.NULL);
      default -> number(first == '-');
    };
  }

  private Value literal(String rest, Value value) throws Uncommon {
    for (int i = 0; i < rest.length(); i++) {
      require(byteAt(at++) == rest.charAt(i));
    }
    return value;
  }

  private Value list(int depth) throws Uncommon {
    require(depth <= Json.MAX_DEPTH);
    byte next = nextToken();
    if (next == ']') {
      return ListValue.EMPTY;
    }
    int firstValue = valueCount;
    push(value(next, depth));
    for (next = nextToken(); next == ','; next = nextToken()) {
      push(value(nextToken(), depth));
    }
    require(next == ']');
    return ListValue.of(popFrom(firstValue));
  }

  private Value map(int depth) throws Uncommon {
    require(depth <= Json.MAX_DEPTH);
    byte next = nextToken();
    if (next == '}') {
      return MapValue.EMPTY;
    }
    int firstValue = valueCount;
    int firstWord = wordCount;
    while (true) {
      require(next == '"');
      int keyStart = at;
      skipKey();
      require(nextToken() == ':');
      push(value(nextToken(), depth));
      keyStarts[valueCount - 1] = keyStart;
      next = nextToken();
      if (next != ',') {
        break;
      }
      next = nextToken();
    }
    require(next == '}');
    MapValue template = sharedKeys.find(keyWords, firstWord, wordCount);
    MapValue map =
        template != null
            ? template.withValues(popFrom(firstValue))
            : withOwnKeys(firstValue, firstWord);
    wordCount = firstWord;
    return map;
  }

  /** Notes the key's words. Only a key that is not shared has to be checked and decoded. */
  private void skipKey() throws Uncommon {
    int end = text.endOfPlainText(at);
    while (byteAt(end) != '"') {
      require(end < json.length);
      end = text.endOfPlainText(end + (json[end] == '\\' ? 2 : 1));
    }
    end++;
    for (int start = at; start < end; start += Long.BYTES) {
      if (wordCount == keyWords.length) {
        keyWords = Arrays.copyOf(keyWords, 2 * wordCount);
      }
      keyWords[wordCount++] = text.word(start, end);
    }
    at = end;
  }

  private MapValue withOwnKeys(int firstValue, int firstWord) throws Uncommon {
    int end = at;
    MapValue.Builder builder = MapValue.builder();
    for (int i = firstValue; i < valueCount; i++) {
      at = keyStarts[i];
      builder.put(Json.shared(string(), names), values[i]);
    }
    at = end;
    MapValue map = builder.build();
    if (map.size() == valueCount - firstValue
        && newlyShared < MAX_NEWLY_SHARED
        && sharedKeys.offer(map, keyWords, firstWord, wordCount)) {
      newlyShared++;
    }
    valueCount = firstValue;
    return map;
  }

  private void push(Value value) {
    if (valueCount == values.length) {
      values = Arrays.copyOf(values, 2 * valueCount);
      keyStarts = Arrays.copyOf(keyStarts, values.length);
    }
    values[valueCount++] = value;
  }

  private Value[] popFrom(int first) {
    Value[] popped = new Value[valueCount - first];
    System.arraycopy(values, first, popped, 0, popped.length);
    valueCount = first;
    return popped;
  }

  private String string() throws Uncommon {
    int start = at;
    int end = text.endOfPlainText(start);
    if (byteAt(end) != '"') {
      return decodedString();
    }
    at = end + 1;
    return new String(json, start, end - start, ISO_8859_1);
  }

  private String decodedString() throws Uncommon {
    StringBuilder decoded = new StringBuilder();
    while (true) {
      int start = at;
      byte next = byteAt(at++);
      while (next < 0 || (next >= ' ' && next != '"' && next != '\\')) {
        next = byteAt(at++);
      }
      require(next == '"' || next == '\\');
      String part = new String(json, start, at - 1 - start, UTF_8);
      // Decoders differ in how many replacement characters they give for malformed UTF-8.
      require(part.indexOf(0xFFFD) < 0);
      decoded.append(part);
      if (next == '"') {
        return decoded.toString();
      }
      decoded.append(escaped());
    }
  }

  private char escaped() throws Uncommon {
    byte letter = byteAt(at++);
    if (letter != 'u') {
      int known = "\"\\/bfnrt".indexOf(letter);
      require(known >= 0);
      return "\"\\/\b\f\n\r\t".charAt(known);
    }
    int code = 0;
    for (int i = 0; i < 4; i++) {
      byte digit = byteAt(at++);
      require(digit > 0 && HexFormat.isHexDigit(digit));
      code = 16 * code + HexFormat.fromHexDigit(digit);
    }
    require(!Character.isSurrogate((char) code));
    return (char) code;
  }

  private Value number(boolean negative) throws Uncommon {
    int start = at - 1;
    int firstDigit = negative ? at : start;
    at = firstDigit;
    long whole = digits();
    require(json[firstDigit] != '0' || at == firstDigit + 1);
    int endOfWhole = at;
    if (byteAt(at) == '.') {
      at++;
      digits();
    }
    if (byteAt(at) == 'e' || byteAt(at) == 'E') {
      at += byteAt(at + 1) == '+' || byteAt(at + 1) == '-' ? 2 : 1;
      digits();
    }
    if (at == endOfWhole) {
      require(at - firstDigit <= MAX_LONG_DIGITS);
      return IntValue.of(negative ? -whole : whole);
    }
    require(at - start <= MAX_NUMBER_LENGTH);
    double number = Double.parseDouble(new String(json, start, at - start, ISO_8859_1));
    require(Double.isFinite(number));
    return new DoubleValue(number);
  }

  /** One or more. The result overflows if they are many. */
  private long digits() throws Uncommon {
    int start = at;
    long number = 0;
    for (byte next = byteAt(at); next >= '0' && next <= '9'; next = byteAt(++at)) {
      number = 10 * number + (next - '0');
    }
    require(at > start);
    return number;
  }
}
