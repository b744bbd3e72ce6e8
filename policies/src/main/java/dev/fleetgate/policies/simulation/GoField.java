package dev.fleetgate.policies.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.patch.Schema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** How Go writes a field of a built-in type as JSON. {@code go-fields.txt} has the table. */
enum GoField {
  OMITTED_IF_ZERO,
  POINTER,
  ZERO_IF_UNSET,
  NULL_IF_UNSET;

  private static final Map<Character, GoField> MARKS =
      Map.of('*', POINTER, '!', ZERO_IF_UNSET, '?', NULL_IF_UNSET);
  private static final Map<String, Map<String, GoField>> STRUCTS = read();

  /** The struct's fields that are not {@link #OMITTED_IF_ZERO}. */
  static Map<String, GoField> of(Schema struct) {
    return STRUCTS.getOrDefault(struct.typeName(), Map.of());
  }

  static boolean covers(Schema kind) {
    return STRUCTS.containsKey(kind.typeName());
  }

  private static Map<String, Map<String, GoField>> read() {
    String table = new String(Tables.read("go-fields.txt"), UTF_8).replaceAll("(?m)^#.*", "");
    Map<String, Map<String, GoField>> structs = new HashMap<>();
    Map<String, GoField> fields = new LinkedHashMap<>();
    for (String word : Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().split(table)) {
      GoField mark = MARKS.get(word.charAt(word.length() - 1));
      if (mark == null) {
        fields = new LinkedHashMap<>();
        structs.put(word, fields);
      } else {
        fields.put(word.substring(0, word.length() - 1), mark);
      }
    }
    return structs;
  }
}
