package dev.fleetgate.policies.spi.signature;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.StepMeter;
import dev.fleetgate.policies.support.golang.Wildcard;
import dev.fleetgate.policies.support.regex.InvalidRegex;
import dev.fleetgate.policies.support.regex.OversizedRegex;
import dev.fleetgate.policies.support.regex.Regex;
import java.util.List;

/** What a field of a certificate must say. */
public record TextMatch(Syntax syntax, String pattern) {
  public enum Syntax {
    EXACT,
    /** Kyverno's {@code *} and {@code ?}. */
    WILDCARD,
    /** RE2, which matches anywhere in the text unless it is anchored, as in cosign. */
    REGEX
  }

  public static TextMatch exact(String text) {
    return new TextMatch(Syntax.EXACT, text);
  }

  public static TextMatch wildcard(String glob) {
    return new TextMatch(Syntax.WILDCARD, glob);
  }

  public static TextMatch regex(String source) {
    return new TextMatch(Syntax.REGEX, source);
  }

  public boolean matches(String text, StepMeter meter) {
    return switch (syntax) {
      case EXACT -> pattern.equals(text);
      case WILDCARD -> Wildcard.matches(pattern, text, meter);
      case REGEX -> Regex.cached(pattern, meter).matcher(text, meter).find();
    };
  }

  void validate() {
    try {
      matches("", steps -> {});
    } catch (InvalidRegex | OversizedRegex invalid) {
      throw new IllegalArgumentException(
          "an identity's regular expression is invalid or too large", invalid);
    }
  }

  Value encode() {
    return ListValue.ofStrings(List.of(syntax.name(), pattern));
  }
}
