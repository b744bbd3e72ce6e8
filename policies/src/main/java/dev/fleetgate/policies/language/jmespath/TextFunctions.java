package dev.fleetgate.policies.language.jmespath;

import static dev.fleetgate.policies.language.jmespath.JmesPathType.NUMBER;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.STRING;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoBytes;
import dev.fleetgate.policies.support.golang.GoPaths;
import dev.fleetgate.policies.support.golang.TextSearch;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;

/** Kyverno's functions of text. They count in code points, as Go does. */
final class TextFunctions {
  private TextFunctions() {}

  @SuppressWarnings("deprecation") // Guava deprecates MD5 and SHA-1 as weak; policies name them.
  static void define(JmesPathFunctions table) {
    table.add(
        "compare",
        call -> IntValue.of(Integer.signum(Texts.compare(call.string(0), call.string(1)))),
        STRING,
        STRING);
    table.add(
        "equal_fold",
        call ->
            BoolValue.of(
                map(call.parsed(0), TextFunctions::fold)
                    .equals(map(call.parsed(1), TextFunctions::fold))),
        STRING,
        STRING);
    table.add("to_upper", call -> call.text(map(call.parsed(0), Character::toUpperCase)), STRING);
    table.add("to_lower", call -> call.text(map(call.parsed(0), Character::toLowerCase)), STRING);
    table.add("to_boolean", TextFunctions::toBoolean, STRING);
    table.add(
        "replace", call -> replace(call, (long) call.number(3)), STRING, STRING, STRING, NUMBER);
    table.add("replace_all", call -> replace(call, -1), STRING, STRING, STRING);
    table.add("trim", TextFunctions::trim, STRING, STRING);
    table.add("trim_prefix", TextFunctions::trimPrefix, STRING, STRING);
    table.add("truncate", TextFunctions::truncate, STRING, NUMBER);
    table.add("split", TextFunctions::split, STRING, STRING);
    table.add("path_canonicalize", TextFunctions::canonicalPath, STRING);
    table.add("image_normalize", TextFunctions::normalizeImage, STRING);
    table.add("md5", call -> digest(call, Hashing.md5()), STRING);
    table.add("sha1", call -> digest(call, Hashing.sha1()), STRING);
    table.add("sha256", call -> digest(call, Hashing.sha256()), STRING);
  }

  private static String map(String text, IntUnaryOperator change) {
    StringBuilder out = new StringBuilder(text.length());
    GoBytes.wellFormed(text).codePoints().map(change).forEach(out::appendCodePoint);
    return out.toString();
  }

  /** The Turkish dotted and dotless I fold to nothing else. */
  private static int fold(int point) {
    return (point == 0x130 || point == 0x131)
        ? point
        : Character.toLowerCase(Character.toUpperCase(point));
  }

  private static Value toBoolean(JmesPathArguments call) {
    return switch (map(call.parsed(0), Character::toLowerCase)) {
      case "true" -> BoolValue.TRUE;
      case "false" -> BoolValue.FALSE;
      default -> throw call.error("lowercase argument must be 'true' or 'false'");
    };
  }

  /** An empty text is found before each character and at the end. A negative count is all. */
  private static Value replace(JmesPathArguments call, long count) {
    String text = call.string(0);
    String old = call.string(1);
    String replacement = call.get(2).text();
    StringBuilder out = new StringBuilder();
    call.context().allocateText(text.length());
    int copied = 0;
    int from = 0;
    for (long done = 0; done != count && from <= text.length(); done++) {
      int at = TextSearch.first(text, old, from, call.context());
      if (at < 0) {
        break;
      }
      call.context().allocate(replacement.length());
      out.append(text, copied, at).append(replacement);
      copied = at + old.length();
      from = !old.isEmpty() ? copied : at < text.length() ? text.offsetByCodePoints(at, 1) : at + 1;
    }
    return new StringValue(out.append(text, copied, text.length()).toString());
  }

  private static Value trim(JmesPathArguments call) {
    String text = call.parsed(0);
    Set<Integer> cut = call.parsed(1).codePoints().boxed().collect(Collectors.toSet());
    int start = 0;
    int end = text.length();
    while (start < end && cut.contains(text.codePointAt(start))) {
      start = text.offsetByCodePoints(start, 1);
    }
    while (start < end && cut.contains(text.codePointBefore(end))) {
      end = text.offsetByCodePoints(end, -1);
    }
    return call.text(text.substring(start, end));
  }

  private static Value trimPrefix(JmesPathArguments call) {
    String text = call.string(0);
    String prefix = call.string(1);
    return text.startsWith(prefix) ? call.text(text.substring(prefix.length())) : call.get(0);
  }

  private static Value truncate(JmesPathArguments call) {
    String text = call.string(0);
    int length = (int) Math.max(0, call.number(1));
    return length >= text.codePointCount(0, text.length())
        ? call.get(0)
        : call.text(text.substring(0, text.offsetByCodePoints(0, length)));
  }

  private static Value split(JmesPathArguments call) {
    String text = call.string(0);
    String separator = call.string(1);
    List<Value> parts = new ArrayList<>();
    if (separator.isEmpty()) {
      text.codePoints().forEach(point -> parts.add(call.text(Character.toString(point))));
      return call.list(parts);
    }
    int from = 0;
    for (int at = TextSearch.first(text, separator, 0, call.context());
        at >= 0;
        at = TextSearch.first(text, separator, from, call.context())) {
      parts.add(call.text(text.substring(from, at)));
      from = at + separator.length();
    }
    parts.add(call.text(text.substring(from)));
    return call.list(parts);
  }

  private static Value canonicalPath(JmesPathArguments call) {
    String path = call.parsed(0);
    call.context().allocateItems(3L * path.length());
    return new StringValue(path.isEmpty() ? "" : GoPaths.clean(path));
  }

  private static Value normalizeImage(JmesPathArguments call) {
    return call.text(
        ImageInfo.parse(call.string(0), call.context().images(), call.context())
            .orElseThrow(() -> call.error("bad image"))
            .reference());
  }

  private static Value digest(JmesPathArguments call, HashFunction function) {
    call.context().work(50 + call.get(0).text().length() / 4);
    return call.text(function.hashBytes(GoBytes.encode(call.string(0))).toString());
  }
}
