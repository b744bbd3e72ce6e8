package dev.fleetgate.policies.language.jmespath;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.fleetgate.policies.support.golang.GoText;
import dev.fleetgate.policies.support.golang.SemanticVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Tests a version against a range such as {@code >=1.2.0 <2.0.0 || 3.x}, as the library
 * blang/semver does for Kyverno.
 */
final class VersionRange {
  private static final SemanticVersion ZERO =
      new SemanticVersion(List.of("0", "0", "0"), List.of());
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  private final SemanticVersion version;
  private final JmesPathArguments call;

  private VersionRange(SemanticVersion version, JmesPathArguments call) {
    this.version = version;
    this.call = call;
  }

  /** A version that does not parse counts as 0.0.0. */
  static boolean includes(String range, String version, JmesPathArguments call) {
    call.context().allocateItems(3L * (range.length() + version.length()));
    VersionRange test =
        new VersionRange(Objects.requireNonNullElse(SemanticVersion.parse(version), ZERO), call);
    boolean any = false;
    boolean all = true;
    int terms = 0;
    for (String word : words(range + " ||")) {
      if (!word.equals("||")) {
        all &= test.meets(word);
        terms++;
      } else if (terms == 0) {
        throw test.invalid();
      } else {
        any |= all;
        all = true;
        terms = 0;
      }
    }
    if (terms > 0) {
      throw test.invalid();
    }
    return any;
  }

  /** A space after an operator does not end a word, and a word of one character is dropped. */
  private static List<String> words(String range) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    for (String piece : Splitter.on(' ').omitEmptyStrings().split(range)) {
      word.append(piece);
      if ("<>=!".indexOf(piece.charAt(piece.length() - 1)) < 0) {
        if (word.length() > 1) {
          words.add(word.toString());
        }
        word.setLength(0);
      }
    }
    return words;
  }

  private boolean meets(String term) {
    call.context().work(50);
    int digit = DIGIT.indexIn(term);
    if (digit < 0) {
      throw invalid();
    }
    String operator = GoText.trim(term.substring(0, digit));
    String bound = term.substring(digit);
    if (term.contains("x")) {
      return meetsWildcard(operator, bound);
    }
    int order = compareTo(bound);
    return switch (operator) {
      case "", "=", "==" -> order == 0;
      case "!", "!=" -> order != 0;
      case ">" -> order > 0;
      case ">=" -> order >= 0;
      case "<" -> order < 0;
      case "<=" -> order <= 0;
      default -> throw invalid();
    };
  }

  private boolean meetsWildcard(String operator, String pattern) {
    String flat = pattern.replaceFirst("\\.x\\.x", ".x").replaceFirst("\\.x", ".0");
    String lowest = CharMatcher.is('.').countIn(flat) == 1 ? flat + ".0" : flat;
    int order = compareTo(lowest);
    return switch (operator) {
      case ">=" -> order >= 0;
      case "<" -> order < 0;
      case ">" -> compareTo(next(pattern, lowest)) >= 0;
      case "<=" -> compareTo(next(pattern, lowest)) < 0;
      case "", "=", "==" -> compareTo(next(pattern, lowest)) < 0 && order >= 0;
      // The library asks for both sides of the gap at once, which no version is on.
      case "!", "!=" -> compareTo(next(pattern, lowest)) >= 0 && order < 0;
      default -> order == 0;
    };
  }

  /** The first version above a wildcard. The library takes {@code 1.x.x} for {@code 1.0.x}. */
  private String next(String pattern, String lowest) {
    int dots = CharMatcher.is('.').countIn(pattern);
    List<String> parts = new ArrayList<>(Splitter.on('.').splitToList(lowest));
    Long number =
        (pattern.endsWith(".x") && dots <= 2) ? Longs.tryParse(parts.get(dots - 1)) : null;
    if (number == null) {
      throw invalid();
    }
    parts.set(dots - 1, Long.toString(number + 1));
    return String.join(".", parts);
  }

  private int compareTo(String bound) {
    SemanticVersion other = SemanticVersion.parse(bound);
    if (other == null) {
      throw invalid();
    }
    return version.compareTo(other, call.context());
  }

  private JmesPathException invalid() {
    return call.error("the range of versions is not valid");
  }
}
