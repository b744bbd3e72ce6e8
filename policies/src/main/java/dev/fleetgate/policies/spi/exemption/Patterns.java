package dev.fleetgate.policies.spi.exemption;

import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.GoGlob;
import dev.fleetgate.policies.support.regex.InvalidRegex;
import dev.fleetgate.policies.support.regex.OversizedRegex;
import dev.fleetgate.policies.support.regex.Regex;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Globs, of which one must match the whole text: {@code *}, {@code ?}, {@code [a-c]} and {@code
 * {a,b}}.
 */
public final class Patterns {
  public static final Patterns ANY = new Patterns(List.of(new Glob("*", (text, steps) -> true)));

  private static final Pattern ONLY_STARS = Pattern.compile("[^?\\[\\]{}\\\\]*");

  /** One glob. Two are equal if they are written alike. */
  public static final class Glob {
    private final String text;
    private final BiPredicate<String, Steps> test;

    Glob(String text, BiPredicate<String, Steps> test) {
      this.text = text;
      this.test = test;
    }

    public String text() {
      return text;
    }

    boolean matches(String name) {
      return test.test(name, Steps.unlimited());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Glob glob && text.equals(glob.text);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }

  private final List<Glob> globs;

  private Patterns(List<Glob> globs) {
    this.globs = globs;
  }

  /** A malformed glob is reported at {@code field}, and matches nothing. */
  public static Patterns of(List<String> texts, Field field) {
    List<Glob> globs = new ArrayList<>();
    for (String glob : new LinkedHashSet<>(texts)) {
      if (ONLY_STARS.matcher(glob).matches()) {
        NameGlob plain = NameGlob.parse(glob);
        globs.add(new Glob(glob, (text, steps) -> plain.matches(text)));
      } else {
        compile(glob)
            .ifPresentOrElse(
                regex ->
                    globs.add(
                        new Glob(glob, (text, steps) -> regex.matcher(text, steps::take).find())),
                () -> field.error("\"" + glob + "\" is not a valid glob"));
      }
    }
    return new Patterns(List.copyOf(globs));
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
    for (Glob glob : globs) {
      steps.take(1 + text.length() / 10);
      if (glob.test.test(text, steps)) {
        return true;
      }
    }
    return false;
  }

  public boolean matchesAll() {
    return texts().contains("*");
  }

  /** The only texts that it matches; none if one of its globs has a wildcard. */
  public List<String> literals() {
    boolean literal =
        texts().stream()
            .allMatch(text -> ONLY_STARS.matcher(text).matches() && !text.contains("*"));
    return literal ? texts() : List.of();
  }

  public List<Glob> globs() {
    return globs;
  }

  public List<String> texts() {
    return globs.stream().map(Glob::text).toList();
  }
}
