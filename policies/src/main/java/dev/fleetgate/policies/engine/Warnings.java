package dev.fleetgate.policies.engine;

import com.google.common.base.CharMatcher;
import java.util.Collection;
import java.util.List;

/** Puts warnings in a form that the API server passes on to the user. */
final class Warnings {
  /** The API server shows 4,096 characters of warnings in all, so more would never be seen. */
  private static final int MAX_WARNINGS = 100;

  private static final CharMatcher CONTROL = CharMatcher.javaIsoControl();

  private Warnings() {}

  /** It drops, in silence, a warning with a control character such as a line break. */
  static String sendable(String warning) {
    return CONTROL.collapseFrom(warning, ' ');
  }

  static List<String> capped(Collection<String> warnings) {
    return warnings.size() <= MAX_WARNINGS
        ? List.copyOf(warnings)
        : warnings.stream().limit(MAX_WARNINGS).toList();
  }
}
