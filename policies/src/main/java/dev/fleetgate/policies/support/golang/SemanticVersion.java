package dev.fleetgate.policies.support.golang;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.support.budget.StepMeter;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A semantic version, as the library blang/semver reads it for Kubernetes and Kyverno. Build
 * metadata is checked and then dropped, as it has no part in the order.
 *
 * @param release the major, minor and patch numbers, as digits
 */
public record SemanticVersion(List<String> release, List<String> preRelease)
    implements Comparable<SemanticVersion> {
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');
  private static final Pattern IDENTIFIER = Pattern.compile("[0-9A-Za-z-]++");
  private static final String LARGEST = Long.toUnsignedString(-1);
  private static final Splitter DOTS = Splitter.on('.');

  /** Hears of each mistake in a text. */
  public interface Mistakes {
    /** {@code piece} is the part of the text that is at fault, if one is. */
    void report(String reason, @Nullable String piece);
  }

  /** Null if the text is no version. */
  public static @Nullable SemanticVersion parse(String text) {
    boolean[] invalid = {false};
    SemanticVersion version = parse(text, (reason, piece) -> invalid[0] = true);
    return invalid[0] ? null : version;
  }

  /** The result means nothing if a mistake was reported. */
  public static SemanticVersion parse(String text, Mistakes mistakes) {
    if (text.isEmpty()) {
      mistakes.report("Version string empty", null);
    }
    List<String> build = Splitter.on('+').limit(2).splitToList(text);
    List<String> version = Splitter.on('-').limit(2).splitToList(build.get(0));
    List<String> release = DOTS.limit(3).splitToList(version.get(0));
    if (release.size() < 3) {
      mistakes.report("No Major.Minor.Patch elements found", null);
    }
    release.forEach(number -> checkNumber(number, mistakes));
    List<String> preRelease = identifiers(version, "prerelease", mistakes);
    preRelease.stream()
        .filter(DIGIT::matchesAllOf)
        .forEach(number -> checkNumber(number, mistakes));
    identifiers(build, "build meta data", mistakes);
    return new SemanticVersion(release, preRelease);
  }

  @Override
  public int compareTo(SemanticVersion other) {
    return compareTo(other, steps -> {});
  }

  public int compareTo(SemanticVersion other, StepMeter meter) {
    int order = compare(release, other.release, meter);
    if (order != 0) {
      return order;
    }
    return preRelease.isEmpty() || other.preRelease.isEmpty()
        ? Boolean.compare(preRelease.isEmpty(), other.preRelease.isEmpty())
        : compare(preRelease, other.preRelease, meter);
  }

  private static int compare(List<String> left, List<String> right, StepMeter meter) {
    for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
      meter.work((10L + left.get(i).length() + right.get(i).length()) / 10);
      int order = compareIdentifiers(left.get(i), right.get(i));
      if (order != 0) {
        return Integer.signum(order);
      }
    }
    return Integer.compare(left.size(), right.size());
  }

  /** Numbers come before words. Having no leading zeros, the longer number is the greater. */
  private static int compareIdentifiers(String left, String right) {
    boolean numeric = DIGIT.matchesAllOf(left);
    if (numeric != DIGIT.matchesAllOf(right)) {
      return numeric ? -1 : 1;
    }
    return numeric && left.length() != right.length()
        ? left.length() - right.length()
        : left.compareTo(right);
  }

  private static List<String> identifiers(List<String> halves, String kind, Mistakes mistakes) {
    List<String> identifiers = halves.size() == 1 ? List.of() : DOTS.splitToList(halves.get(1));
    for (String identifier : identifiers) {
      if (!IDENTIFIER.matcher(identifier).matches()) {
        mistakes.report("Invalid character(s) found in " + kind, identifier);
      }
    }
    return identifiers;
  }

  private static void checkNumber(String digits, Mistakes mistakes) {
    if (digits.isEmpty() || !DIGIT.matchesAllOf(digits)) {
      mistakes.report("Invalid character(s) found in number", digits);
    } else if (digits.length() > 1 && digits.startsWith("0")) {
      mistakes.report("Number must not contain leading zeroes", digits);
    } else if (compareIdentifiers(digits, LARGEST) > 0) {
      mistakes.report("Number is out of range", digits);
    }
  }
}
