package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;

/** A whole pattern, whose variables have been substituted. */
public final class ResourcePattern {
  /** Where in a pattern a map stands, as far as that changes its meaning. */
  private enum Position {
    ELSEWHERE,
    METADATA,
    LABELS;

    Position of(String key) {
      if (key.equals("metadata")) {
        return METADATA;
      }
      return this == METADATA && (key.equals("labels") || key.equals("annotations"))
          ? LABELS
          : ELSEWHERE;
    }
  }

  private final PatternNode root;

  private ResourcePattern(PatternNode root) {
    this.root = root;
  }

  /** Any value is a pattern. One that makes no sense fails when it is matched, as in Kyverno. */
  public static ResourcePattern compile(Value pattern, Steps steps) {
    return new ResourcePattern(new NodeBuilder(steps).node(pattern, Position.ELSEWHERE));
  }

  /** Reports what Kyverno refuses, or would ignore, in the pattern of a validate rule. */
  public static void check(Field pattern) {
    check(pattern, Position.ELSEWHERE);
  }

  private static void check(Field pattern, Position position) {
    if (pattern.value() instanceof ListValue) {
      pattern.list().forEach(ResourcePattern::check);
    } else if (pattern.value() instanceof MapValue) {
      pattern.forEachMember((key, value) -> checkMember(key, value, position));
    }
  }

  private static void checkMember(String key, Field value, Position position) {
    if (position == Position.LABELS && !(value.value() instanceof StringValue)) {
      value.warn("is ignored, as in Kyverno, because it is not a string; put it in quotes");
    }
    Anchor anchor = Anchor.parse(key);
    if (anchor != null && anchor.type() == Anchor.Type.ADD_IF_ABSENT) {
      value.error("the anchor +() is only for mutate rules");
    } else if (anchor != null
        && anchor.type() == Anchor.Type.EXISTENCE
        && value.value().items().isEmpty()) {
      value.error("the anchor ^() needs a list with at least one item");
    }
    check(value, position.of(Anchor.keyOf(key)));
  }

  public PatternResult match(Value resource, Steps steps) {
    PatternRun run = new PatternRun(steps);
    PatternMismatch mismatch = root.match(resource, PatternPath.ROOT, run);
    if (mismatch == null) {
      return PatternResult.PASSED;
    } else if (mismatch.skips()) {
      return new PatternResult(PatternResult.Outcome.SKIP, mismatch);
    }
    boolean pathless =
        mismatch.path() == null
            || (mismatch.kind() == PatternMismatch.Kind.VALUE && run.missedAnAnchor());
    return new PatternResult(
        pathless ? PatternResult.Outcome.ERROR : PatternResult.Outcome.FAIL, mismatch);
  }

  private static final class NodeBuilder {
    /**
     * A compiled string can be hundreds of times its size, and a variable can bring a whole object
     * as a pattern. Scalars past this many characters are compiled each time that they are tried.
     */
    private static final int MAX_CHARACTERS = 16_384;

    private final Steps steps;
    private long characters;

    NodeBuilder(Steps steps) {
      this.steps = steps;
    }

    PatternNode node(Value pattern, Position position) {
      steps.take(10);
      if (pattern instanceof MapValue map) {
        List<PatternMember> members = new ArrayList<>(map.size());
        map.forEach(
            (key, value) -> {
              steps.take(key.length() / 4);
              members.add(
                  PatternMember.of(key, value, node(value, position.of(Anchor.keyOf(key)))));
            });
        return position == Position.LABELS ? new LabelsPattern(members) : new MapPattern(members);
      } else if (pattern instanceof ListValue list) {
        List<PatternNode> elements = new ArrayList<>(list.size());
        list.items().forEach(item -> elements.add(node(item, Position.ELSEWHERE)));
        return new ListPattern(elements, elements.stream().anyMatch(PatternNode::hasAnchors));
      }
      characters += 1 + pattern.text().length();
      return new PatternNode.Leaf(
          pattern,
          characters > MAX_CHARACTERS
              ? (value, later) -> ScalarPattern.compile(pattern, later).matches(value, later)
              : ScalarPattern.compile(pattern, steps));
    }
  }
}
