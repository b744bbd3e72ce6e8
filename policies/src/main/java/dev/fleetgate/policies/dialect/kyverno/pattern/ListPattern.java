package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A list in a pattern. Every item of the object must match its first element, unless that is a list
 * itself: then elements and items are paired by position.
 */
record ListPattern(List<PatternNode> elements, boolean hasAnchors) implements PatternNode {
  @Override
  public @Nullable PatternMismatch match(Value value, PatternPath path, PatternRun run) {
    if (!(value instanceof ListValue list)) {
      return PatternMismatch.at(
          path,
          () ->
              "validation rule failed at path "
                  + path
                  + ", resource does not satisfy the expected overlay pattern");
    } else if (elements.isEmpty()) {
      return PatternMismatch.at(path, () -> "pattern Array empty");
    } else if (elements.get(0) instanceof PatternNode.Leaf leaf) {
      return leaf.match(list, path, run);
    }
    boolean paired = elements.get(0) instanceof ListPattern;
    if (paired && list.size() < elements.size()) {
      return PatternMismatch.at(
          null,
          () ->
              "validate Array failed, array length mismatch, resource Array len is "
                  + list.size()
                  + " and pattern Array len is "
                  + elements.size());
    }
    PatternMismatch.Skips skips = null;
    boolean applied = false;
    for (int i = 0; i < (paired ? elements.size() : list.size()); i++) {
      run.steps.take(1);
      PatternMismatch mismatch = elements.get(paired ? i : 0).match(list.get(i), path.item(i), run);
      if (mismatch == null) {
        applied = true;
      } else if (mismatch.skips()) {
        skips = PatternMismatch.Skips.add(skips, mismatch);
      } else {
        return mismatch;
      }
    }
    return applied || skips == null ? null : skips.at(path);
  }

  /** Under {@code ^()}, each element must be matched by at least one item. */
  @Nullable PatternMismatch matchSome(ListValue list, PatternPath path, PatternRun run) {
    for (PatternNode element : elements) {
      if (element instanceof PatternNode.Leaf || element instanceof ListPattern) {
        return PatternMismatch.at(
            path,
            () ->
                "invalid pattern type []interface {}: Pattern has to be of type map to compare against items in resource");
      }
      boolean found = false;
      for (int i = 0; i < list.size() && !found; i++) {
        run.steps.take(1);
        found = element.match(list.get(i), path.item(i), run) == null;
      }
      if (!found) {
        return PatternMismatch.at(path, () -> "existence anchor validation failed at path " + path);
      }
    }
    return null;
  }
}
