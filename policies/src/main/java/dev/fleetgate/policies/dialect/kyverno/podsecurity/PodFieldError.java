package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.model.value.Texts;
import java.util.List;

/**
 * A field that breaks a check.
 *
 * @param path such as {@code spec.containers[0].securityContext.privileged}; empty for the one
 *     check that names no field
 * @param values what an exclusion's {@code values} must all match
 * @param complaint what follows the path in a message
 */
record PodFieldError(String path, List<String> values, String complaint) {
  static final PodFieldError UNNAMED = new PodFieldError("", List.of(), "");

  private static final String FOUND = " is forbidden, forbidden values found: ";
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  static PodFieldError required(String path) {
    return new PodFieldError(path, List.of(), ": Required value");
  }

  static PodFieldError forbidden(String path, String value) {
    return value.isEmpty()
        ? new PodFieldError(path, List.of(), ": Forbidden")
        : new PodFieldError(path, List.of(value), FOUND + value);
  }

  static PodFieldError forbidden(String path, List<String> values) {
    List<String> sorted = values.stream().distinct().sorted(Texts::compare).toList();
    return new PodFieldError(path, sorted, FOUND + "[" + String.join(" ", sorted) + "]");
  }

  /** The path as {@code restrictedField} writes it, with a star for each number. */
  String restrictedField() {
    return DIGIT.collapseFrom(path, '*');
  }
}
