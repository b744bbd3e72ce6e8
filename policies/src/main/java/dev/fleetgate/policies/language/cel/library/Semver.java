package dev.fleetgate.policies.language.cel.library;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.language.cel.runtime.OpaqueValue;
import dev.fleetgate.policies.language.cel.runtime.TypeValue;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.SemanticVersion;
import java.util.ArrayList;
import java.util.List;

/** A semantic version as a value of CEL. */
record Semver(SemanticVersion version) implements OpaqueValue {
  static final TypeValue TYPE = new TypeValue("kubernetes.Semver");
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');
  private static final Splitter DOTS = Splitter.on('.');

  static Semver parse(String text, CelMeter meter) {
    meter.allocate(48L * CharMatcher.is('.').countIn(text));
    return new Semver(
        SemanticVersion.parse(
            text,
            (reason, piece) -> {
              throw new EvaluationException(
                  piece == null ? reason : reason + " " + Excerpts.excerpt(piece));
            }));
  }

  /** Drops a leading {@code v} and leading zeros, and fills in a missing minor or patch number. */
  static String normalize(String text) {
    List<String> parts = new ArrayList<>();
    for (String part : DOTS.limit(3).split(text.startsWith("v") ? text.substring(1) : text)) {
      String trimmed = CharMatcher.is('0').trimLeadingFrom(part);
      boolean startsWithDigit = !trimmed.isEmpty() && DIGIT.matches(trimmed.charAt(0));
      parts.add(part.length() <= 1 ? part : startsWithDigit ? trimmed : "0" + trimmed);
    }
    if (parts.size() < 3 && CharMatcher.anyOf("+-").matchesAnyOf(parts.get(parts.size() - 1))) {
      throw new EvaluationException("short version cannot contain PreRelease/Build meta data");
    }
    return String.join(".", parts) + ".0".repeat(3 - parts.size());
  }

  List<String> release() {
    return version.release();
  }

  int compareTo(Semver other, CelMeter meter) {
    return version.compareTo(other.version, meter);
  }

  @Override
  public boolean sameAs(Value other, CelMeter meter) {
    return other instanceof Semver semver && compareTo(semver, meter) == 0;
  }

  @Override
  public TypeValue type() {
    return TYPE;
  }
}
