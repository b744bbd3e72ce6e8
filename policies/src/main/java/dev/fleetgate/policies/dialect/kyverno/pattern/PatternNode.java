package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import org.jspecify.annotations.Nullable;

/** A compiled part of a pattern. */
interface PatternNode {
  /** Null if the value matches. An absent value is JSON null. */
  @Nullable PatternMismatch match(Value value, PatternPath path, PatternRun run);

  /** Whether there is an anchor here or below, other than {@code +()}. */
  boolean hasAnchors();

  /** A scalar, which a list matches if each of its items does. */
  record Leaf(Value source, ScalarPattern pattern) implements PatternNode {
    @Override
    public @Nullable PatternMismatch match(Value value, PatternPath path, PatternRun run) {
      return matches(value, run.steps)
          ? null
          : PatternMismatch.at(
              path,
              () ->
                  "resource value '"
                      + GoFormat.quoted(value)
                      + "' does not match '"
                      + GoFormat.quoted(source)
                      + "' at path "
                      + path);
    }

    boolean matches(Value value, Steps steps) {
      if (!(value instanceof ListValue list)) {
        return pattern.matches(value, steps);
      }
      steps.take(list.size());
      for (int i = 0; i < list.size(); i++) {
        if (!pattern.matches(list.get(i), steps)) {
          return false;
        }
      }
      return true;
    }

    @Override
    public boolean hasAnchors() {
      return false;
    }
  }
}
