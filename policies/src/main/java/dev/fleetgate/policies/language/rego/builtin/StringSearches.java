package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.SetValue;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.TextSearch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** Functions that look for one string in another. Positions count code points. */
final class StringSearches {
  private StringSearches() {}

  static void define(BuiltinTable table) {
    table.add(
        "startswith",
        (a, b, meter) -> BoolValue.of(Operands.string(a).startsWith(Operands.scanned(b, meter))));
    table.add(
        "endswith",
        (a, b, meter) -> BoolValue.of(Operands.string(a).endsWith(Operands.scanned(b, meter))));
    table.add(
        "contains",
        (a, b, meter) -> BoolValue.of(find(Operands.string(a), Operands.string(b), 0, meter) >= 0));
    table.add("indexof", StringSearches::indexOf);
    table.add("indexof_n", StringSearches::indexesOf);
    table.add("strings.count", StringSearches::count);
    table.add(
        "strings.any_prefix_match", (a, b, meter) -> anyMatch(a, b, String::startsWith, meter));
    table.add("strings.any_suffix_match", (a, b, meter) -> anyMatch(a, b, String::endsWith, meter));
  }

  /** The position in UTF-16 units, or -1. Pays for the distance covered. */
  static int find(String text, String needle, int from, RegoMeter meter) {
    int at = TextSearch.first(text, needle, from, meter);
    meter.scan((needle.length() > 1 ? 2L : 1L) * ((at < 0 ? text.length() : at) - from));
    return at;
  }

  private static Value indexOf(Value haystack, Value needle, RegoMeter meter) {
    String text = Operands.string(haystack);
    Undefined.unless(!Operands.string(needle).isEmpty());
    int at = find(text, needle.text(), 0, meter);
    return IntValue.of(at < 0 ? -1 : text.codePointCount(0, at));
  }

  private static Value indexesOf(Value haystack, Value needle, RegoMeter meter) {
    String text = Operands.string(haystack);
    Undefined.unless(!Operands.string(needle).isEmpty());
    List<Value> found = new ArrayList<>();
    int previous = 0;
    int index = 0;
    for (int at = find(text, needle.text(), 0, meter);
        at >= 0;
        at = find(text, needle.text(), at + 1, meter)) {
      index += text.codePointCount(previous, at);
      previous = at;
      meter.allocateItems(0);
      found.add(IntValue.of(index));
    }
    return Results.array(found, meter);
  }

  private static Value count(Value haystack, Value needle, RegoMeter meter) {
    String text = Operands.scanned(haystack, meter);
    String part = Operands.string(needle);
    if (part.isEmpty()) {
      return IntValue.of(text.codePointCount(0, text.length()) + 1L);
    }
    long count = 0;
    for (int at = find(text, part, 0, meter);
        at >= 0;
        at = find(text, part, at + part.length(), meter)) {
      count++;
    }
    return IntValue.of(count);
  }

  private static Value anyMatch(
      Value texts, Value parts, BiPredicate<String, String> has, RegoMeter meter) {
    ListValue candidates = strings(parts, meter);
    ListValue wholes = strings(texts, meter);
    for (int i = 0; i < wholes.size(); i++) {
      for (int j = 0; j < candidates.size(); j++) {
        if (has.test(Operands.string(wholes.get(i)), Operands.scanned(candidates.get(j), meter))) {
          return BoolValue.TRUE;
        }
      }
    }
    return BoolValue.FALSE;
  }

  private static ListValue strings(Value oneOrMany, RegoMeter meter) {
    if (oneOrMany instanceof StringValue) {
      return ListValue.of(oneOrMany);
    }
    ListValue all = oneOrMany instanceof SetValue set ? set.toList() : Operands.array(oneOrMany);
    meter.work(all.size());
    for (int i = 0; i < all.size(); i++) {
      Undefined.unless(all.get(i) instanceof StringValue);
    }
    return all;
  }
}
