package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * One key of a map in a pattern, with its value.
 *
 * @param written the key with its anchor
 * @param anchor null for an ordinary key, and for {@code +()}, which only a mutation knows
 * @param key what is looked up in the object
 */
record PatternMember(
    String written, Anchor.@Nullable Type anchor, String key, Value source, PatternNode node) {
  static PatternMember of(String written, Value source, PatternNode node) {
    Anchor anchor = Anchor.parse(written);
    return anchor == null || anchor.type() == Anchor.Type.ADD_IF_ABSENT
        ? new PatternMember(written, null, written, source, node)
        : new PatternMember(written, anchor.type(), anchor.key(), source, node);
  }

  PatternMember withKey(String other) {
    return new PatternMember(
        anchor == null ? other : new Anchor(anchor, other).toString(), anchor, other, source, node);
  }

  boolean hasAnchors() {
    return anchor != null || node.hasAnchors();
  }

  @Nullable PatternMismatch match(MapValue map, PatternPath parent, PatternRun run) {
    run.steps.take(1 + key.length() / 32);
    Value value = map.get(key);
    if (anchor == null) {
      return matchRequired(value == null ? NullValue.NULL : value, parent, run);
    } else if (value == null) {
      return anchor == Anchor.Type.CONDITION
          ? PatternMismatch.unmet(
              anchor,
              parent.member(key),
              () -> "conditional anchor key doesn't exist in the resource")
          : null;
    }
    PatternPath path = parent.member(key);
    return switch (anchor) {
      case EQUALITY, ADD_IF_ABSENT -> node.match(value, path, run);
      case CONDITION, GLOBAL -> asCondition(anchor, node.match(value, path, run), path);
      case EXISTENCE -> matchSome(value, path, run);
      case NEGATION ->
          new PatternMismatch(
              PatternMismatch.Kind.FORBIDDEN_KEY,
              path,
              false,
              false,
              () -> "negation anchor matched in resource: " + path + " is not allowed");
    };
  }

  private @Nullable PatternMismatch matchRequired(Value value, PatternPath parent, PatternRun run) {
    if (source.text().equals("*")) {
      return value.isNull()
          ? PatternMismatch.at(parent, () -> parent + "/" + key + " not found")
          : null;
    }
    return node.match(value, parent.member(key), run);
  }

  private static @Nullable PatternMismatch asCondition(
      Anchor.Type type, @Nullable PatternMismatch cause, PatternPath path) {
    return cause == null
        ? null
        : PatternMismatch.unmet(type, path, cause.message()).causedBy(cause);
  }

  private @Nullable PatternMismatch matchSome(Value value, PatternPath path, PatternRun run) {
    if (!(value instanceof ListValue list)) {
      return PatternMismatch.at(
          path,
          () ->
              "invalid resource type "
                  + GoFormat.typeOf(value)
                  + ": Existence ^ () anchor can be used only on list/array type resource");
    }
    return node instanceof ListPattern elements
        ? elements.matchSome(list, path, run)
        : PatternMismatch.at(
            path,
            () ->
                "invalid pattern type "
                    + GoFormat.typeOf(source)
                    + ": Pattern has to be of list to compare against resource");
  }
}
