package dev.fleetgate.policies.support.regex;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.fleetgate.policies.support.budget.StepMeter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A compiled RE2 pattern whose searches pay as they go, and so can be interrupted. */
public final class Regex {
  /** Patterns from params come again with every request. The weight is in instructions. */
  private static final Cache<String, Regex> RECENT =
      CacheBuilder.newBuilder()
          .maximumWeight(200_000)
          .<String, Regex>weigher((source, regex) -> regex.weight)
          .build();

  private static final int STEPS_PER_MATCH = 8;

  /** How often RE2/J reads each character. A match costs the same without it. */
  private static final int READS = 3;

  private final Pattern pattern;
  private final @Nullable AnchoredPattern anchored;
  private final int size;
  private final int weight;
  private final int stepsPerCharacter;

  private Regex(Pattern pattern, int size) {
    this.pattern = pattern;
    this.anchored = AnchoredPattern.of(pattern.pattern());
    this.size = size;
    this.weight = 100 + size + pattern.pattern().length();
    this.stepsPerCharacter = 1 + pattern.programSize() / 16;
  }

  /** Throws {@link InvalidRegex} or {@link OversizedRegex}, as do the cached forms. */
  public static Regex compile(String source, StepMeter meter) {
    meter.work(source.length());
    int size = RegexBounds.check(source);
    meter.work(stepsToCompile(source, size));
    try {
      return new Regex(Pattern.compile(source), size);
    } catch (PatternSyntaxException invalid) {
      throw new InvalidRegex(String.valueOf(invalid.getMessage()));
    }
  }

  /** RE2/J copies a literal anew for each character that it adds. */
  private static long stepsToCompile(String source, int size) {
    return 100 + 10L * size + (long) source.length() * source.length() / 100;
  }

  /** Costs what {@link #compile} does, for a budget that must not depend on earlier requests. */
  public static Regex cachedAtFullCost(String source, StepMeter meter) {
    Regex regex = RECENT.getIfPresent(source);
    if (regex == null) {
      return cached(source, meter);
    }
    meter.work(source.length() + stepsToCompile(source, regex.size));
    return regex;
  }

  public static Regex cached(String source, StepMeter meter) {
    Regex regex = RECENT.getIfPresent(source);
    if (regex == null) {
      regex = compile(source, meter);
      RECENT.put(source, regex);
    }
    return regex;
  }

  public Matcher matcher(String text, StepMeter meter) {
    meter.work(stepsPerCharacter);
    return pattern.matcher(new MeteredText(text, stepsPerCharacter, meter));
  }

  /** Whether some part of the text matches. */
  public boolean isFoundIn(String text, StepMeter meter) {
    if (anchored == null) {
      return matcher(text, meter).find();
    }
    meter.work((long) READS * stepsPerCharacter);
    return anchored.matches(text, READS * stepsPerCharacter, meter);
  }

  /** About the number of instructions and characters that it holds. */
  public int weight() {
    return weight;
  }

  /**
   * Calls the action for each match; a negative limit means no limit. As in Go, an empty match does
   * not count right after another match.
   */
  public void forEachMatch(String text, long limit, StepMeter meter, Consumer<Matcher> action) {
    Matcher matcher = matcher(text, meter);
    long found = 0;
    int from = 0;
    int lastEnd = -1;
    while (found != limit && from <= text.length() && matcher.find(from)) {
      meter.work(STEPS_PER_MATCH + (long) stepsPerCharacter * pattern.groupCount());
      int end = matcher.end();
      boolean empty = end == matcher.start();
      if (end != lastEnd) {
        found++;
        action.accept(matcher);
      }
      lastEnd = end;
      from = !empty ? end : end < text.length() ? text.offsetByCodePoints(end, 1) : end + 1;
    }
  }

  /** The number of the group with that name, or -1. */
  public int groupNamed(String name) {
    return pattern.namedGroups().getOrDefault(name, -1);
  }

  private record MeteredText(String text, int stepsPerCharacter, StepMeter meter)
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
