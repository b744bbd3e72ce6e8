package dev.fleetgate.policies.cel.library;

import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.STRING;

import dev.fleetgate.policies.cel.runtime.Sizes;
import dev.fleetgate.policies.value.BoolValue;
import dev.fleetgate.policies.value.ListValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;
import java.util.ArrayList;
import java.util.List;

/** {@code matches}, and Kubernetes' {@code find} and {@code findAll}. */
final class RegexLibrary {
  private RegexLibrary() {}

  static void define(Definitions library) {
    library.function("matches", STRING, STRING).searches(RegexLibrary::matches);
    library
        .method("matches", STRING, STRING)
        .costs(RegexLibrary::cost)
        .searches(RegexLibrary::matches);
    library
        .method("find", STRING, STRING)
        .returns(STRING)
        .costs(RegexLibrary::cost)
        .searches(RegexLibrary::find);
    library
        .method("findAll", STRING, STRING)
        .returns(Signatures.STRINGS)
        .costs(RegexLibrary::cost)
        .searches((call, regex) -> findAll(call, regex, -1));
    library
        .method("findAll", STRING, STRING, INT)
        .returns(Signatures.STRINGS)
        .costs(RegexLibrary::cost)
        .searches((call, regex) -> findAll(call, regex, call.integer(2)));
  }

  static long cost(long textSize, long patternSize) {
    return Sizes.traversalCost(1 + textSize) * ((patternSize + 3) / 4);
  }

  private static long cost(Call call) {
    return cost(call.size(0), call.size(1));
  }

  private static Value matches(Call call, Regex regex) {
    return BoolValue.of(regex.matcher(call.text(0), call.meter()).find());
  }

  private static Value find(Call call, Regex regex) {
    ListValue found = findAll(call, regex, 1);
    return found.size() == 0 ? new StringValue("") : found.get(0);
  }

  /** As in Go, an empty match does not count right after another match. */
  private static ListValue findAll(Call call, Regex regex, long limit) {
    String text = call.text(0);
    com.google.re2j.Matcher matcher = regex.matcher(text, call.meter());
    List<Value> found = new ArrayList<>();
    int from = 0;
    int lastEnd = -1;
    while (found.size() != limit && from <= text.length() && matcher.find(from)) {
      int end = matcher.end();
      if (end != lastEnd) {
        call.meter().allocateText(end - matcher.start());
        found.add(new StringValue(text.substring(matcher.start(), end)));
      }
      lastEnd = end;
      boolean empty = end == matcher.start();
      from = !empty ? end : end < text.length() ? text.offsetByCodePoints(end, 1) : end + 1;
    }
    return ListValue.copyOf(found);
  }
}
