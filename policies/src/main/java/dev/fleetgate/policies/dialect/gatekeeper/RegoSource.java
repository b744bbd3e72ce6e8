package dev.fleetgate.policies.dialect.gatekeeper;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The text of a template's main module, as explanations and redaction need it.
 *
 * @param fixedMessages the string literals that it gives as a violation's {@code msg}
 */
record RegoSource(String text, Set<String> fixedMessages) {
  /** One with an escape is not recognized, and so counts as computed. */
  private static final Pattern MESSAGE =
      Pattern.compile("(?:\\bmsg\\s*:?=|\"msg\"\\s*:)\\s*(?:\"([^\"\\\\\\n]*+)\"|`([^`]*+)`)");

  static RegoSource of(String text) {
    return new RegoSource(
        text,
        MESSAGE
            .matcher(text)
            .results()
            .map(match -> requireNonNullElse(match.group(1), match.group(2)))
            .collect(Collectors.toUnmodifiableSet()));
  }

  /** The rule that begins at this line, up to the line that closes its last bracket. */
  String ruleAt(int line) {
    List<String> rule = new ArrayList<>();
    int depth = 0;
    char quote = 0;
    for (String each : text.lines().skip(Math.max(0, line - 1)).toList()) {
      rule.add(each);
      for (int i = 0; i < each.length() && (quote != 0 || each.charAt(i) != '#'); i++) {
        char next = each.charAt(i);
        if (quote == '"' && next == '\\') {
          i++;
        } else if (quote != 0) {
          quote = next == quote ? 0 : quote;
        } else if (next == '"' || next == '`') {
          quote = next;
        } else if ("{[(".indexOf(next) >= 0) {
          depth++;
        } else if ("}])".indexOf(next) >= 0) {
          depth--;
        }
      }
      if (depth <= 0 && quote == 0) {
        break;
      }
    }
    return String.join("\n", rule).stripIndent();
  }
}
