package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.support.budget.Steps;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The state of one match. */
final class PatternRun {
  final Steps steps;

  /** Whether any map that was visited had the key of each {@code ()} and {@code ^()} anchor. */
  private @Nullable Map<String, Boolean> anchorsFound;

  PatternRun(Steps steps) {
    this.steps = steps;
  }

  void noteAnchor(String written, boolean found) {
    if (anchorsFound == null) {
      anchorsFound = new HashMap<>();
    }
    anchorsFound.merge(written, found, Boolean::logicalOr);
  }

  boolean missedAnAnchor() {
    return anchorsFound != null && anchorsFound.containsValue(false);
  }
}
