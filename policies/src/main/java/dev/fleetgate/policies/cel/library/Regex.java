package dev.fleetgate.policies.cel.library;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.fleetgate.policies.cel.runtime.EvaluationException;
import dev.fleetgate.policies.cel.runtime.Excerpts;
import dev.fleetgate.policies.cel.runtime.Meter;
import dev.fleetgate.policies.value.StringValue;

/** A compiled RE2 pattern whose searches pay as they go, and so can be interrupted. */
final class Regex {
  /** Patterns from params come again with every request. The weight is in instructions. */
  private static final Cache<String, Regex> RECENT =
      CacheBuilder.newBuilder()
          .maximumWeight(200_000)
          .<String, Regex>weigher((source, regex) -> regex.weight)
          .build();

  private final Pattern pattern;
  private final int weight;
  private final int stepsPerCharacter;

  private Regex(Pattern pattern, int size) {
    this.pattern = pattern;
    this.weight = 100 + size + pattern.pattern().length();
    this.stepsPerCharacter = 1 + pattern.programSize() / 16;
  }

  static Regex compile(String source, Meter meter) {
    meter.work(source.length());
    int size = RegexBounds.check(source);
    // RE2/J copies a literal anew for each character that it adds.
    meter.work(100 + 10L * size + (long) source.length() * source.length() / 100);
    try {
      return new Regex(Pattern.compile(source), size);
    } catch (PatternSyntaxException invalid) {
      throw new EvaluationException(
          Excerpts.brief(new StringValue(String.valueOf(invalid.getMessage()))));
    }
  }

  static Regex cached(String source, Meter meter) {
    Regex regex = RECENT.getIfPresent(source);
    if (regex == null) {
      regex = compile(source, meter);
      RECENT.put(source, regex);
    }
    return regex;
  }

  Matcher matcher(String text, Meter meter) {
    meter.work(stepsPerCharacter);
    return pattern.matcher(new MeteredText(text, stepsPerCharacter, meter));
  }

  private record MeteredText(String text, int stepsPerCharacter, Meter meter)
      implements CharSequence {
    @Override
    public int length() {
      return text.length();
    }

    @Override
    public char charAt(int index) {
      meter.work(stepsPerCharacter);
      return text.charAt(index);
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
