package dev.fleetgate.policies.exemption;

import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.golang.GoGlob;
import dev.fleetgate.policies.match.NameGlob;
import dev.fleetgate.policies.regex.InvalidRegex;
import dev.fleetgate.policies.regex.OversizedRegex;
import dev.fleetgate.policies.regex.Regex;
import dev.fleetgate.policies.source.Field;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/**
 * Globs, of which one must match the whole text: {@code *}, {@code ?}, {@code [a-c]} and {@code
 * {a,b}}.
 */
public final class Patterns {
  public static final Patterns ANY = new Patterns(Map.of("*", (text, steps) -> true));

  private static final Pattern ONLY_STARS = Pattern.compile("[^?\\[\\]{}\\\\]*");

  private final Map<String, BiPredicate<String, Steps>> byGlob;

  private Patterns(Map<String, BiPredicate<String, Steps>> byGlob) {
    this.byGlob = byGlob;
  }

  /** A malformed glob is reported at {@code place}, and matches nothing. */
  public static Patterns of(List<String> globs, Field place) {
    Map<String, BiPredicate<String, Steps>> byGlob = new LinkedHashMap<>();
    for (String glob : globs) {
      if (ONLY_STARS.matcher(glob).matches()) {
        NameGlob plain = NameGlob.parse(glob);
        byGlob.put(glob, (text, steps) -> plain.matches(text));
      } else {
        compile(glob)
            .ifPresentOrElse(
                regex -> byGlob.put(glob, (text, steps) -> regex.matcher(text, steps::take).find()),
                () -> place.error("\"" + glob + "\" is not a valid glob"));
      }
    }
    return new Patterns(byGlob);
  }

  private static Optional<Regex> compile(String glob) {
    try {
      return GoGlob.toRegex(glob, ".")
          .map(pattern -> Regex.compile(pattern, Steps.unlimited()::take));
    } catch (InvalidRegex | OversizedRegex refused) {
      return Optional.empty();
    }
  }

  public boolean matches(String text, Steps steps) {
    for (BiPredicate<String, Steps> glob : byGlob.values()) {
      steps.take(1 + text.length() / 10);
      if (glob.test(text, steps)) {
        return true;
      }
    }
    return false;
  }

  /** The globs that match none of the texts. */
  public List<String> matchingNoneOf(Collection<String> texts) {
    return byGlob.entrySet().stream()
        .filter(
            glob -> texts.stream().noneMatch(text -> glob.getValue().test(text, Steps.unlimited())))
        .map(Map.Entry::getKey)
        .toList();
  }
}
