package dev.fleetgate.policies.dialect.kyverno.pattern;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A string in a pattern: alternatives between {@code |}, each of terms between {@code &}. */
public final class TextPattern implements ScalarPattern {
  private static final String BOUND = "([-|+]?+\\d++(?:\\.\\d++)?+[A-Za-z]*+)";
  private static final Pattern RANGE = Pattern.compile(BOUND + "(!?+)-" + BOUND);
  private static final Splitter OR = Splitter.on('|').trimResults(CharMatcher.is(' '));
  private static final Splitter AND = Splitter.on('&').trimResults(CharMatcher.is(' '));

  /** A variable can bring a pattern of any length, and each term takes memory once compiled. */
  private static final int MAX_COMPILED_LENGTH = 4096;

  private final String source;

  /** Null for a long text, whose terms are compiled one at a time as they are tried. */
  private final @Nullable List<List<ScalarPattern>> alternatives;

  TextPattern(String source, Steps steps) {
    this.source = source;
    this.alternatives =
        source.length() > MAX_COMPILED_LENGTH
            ? null
            : OR.splitToStream(source)
                .map(terms -> AND.splitToStream(terms).map(term -> term(term, steps)).toList())
                .toList();
  }

  /** Whether the whole text is a range, such as {@code 1-10} or {@code 128Mi-1Gi}. */
  public static boolean isRange(String text) {
    Matcher range = RANGE.matcher(text);
    return range.matches() && range.group(2).isEmpty();
  }

  private static ScalarPattern term(String text, Steps steps) {
    steps.take(10 + text.length() / 4);
    Matcher range = text.indexOf('-') < 0 ? null : RANGE.matcher(text);
    if (range == null || !range.matches()) {
      return PatternComparison.parse(text, steps);
    }
    boolean inside = range.group(2).isEmpty();
    ScalarPattern low = PatternComparison.parse((inside ? ">=" : "<") + range.group(1), steps);
    ScalarPattern high = PatternComparison.parse((inside ? "<=" : ">") + range.group(3), steps);
    return inside
        ? (value, later) -> low.matches(value, later) && high.matches(value, later)
        : (value, later) -> low.matches(value, later) || high.matches(value, later);
  }

  @Override
  public boolean matches(Value value, Steps steps) {
    steps.take(1 + source.length() / 10);
    if (value instanceof StringValue text && text.value().equals(source)) {
      return true;
    }
    if (alternatives == null) {
      return OR.splitToStream(source)
          .anyMatch(
              terms ->
                  AND.splitToStream(terms)
                      .allMatch(term -> term(term, steps).matches(value, steps)));
    }
    for (List<ScalarPattern> terms : alternatives) {
      if (allMatch(terms, value, steps)) {
        return true;
      }
    }
    return false;
  }

  private static boolean allMatch(List<ScalarPattern> terms, Value value, Steps steps) {
    for (ScalarPattern term : terms) {
      if (!term.matches(value, steps)) {
        return false;
      }
    }
    return true;
  }
}
