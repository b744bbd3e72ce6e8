package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.support.golang.GoText;
import org.jspecify.annotations.Nullable;

/** A key of a pattern in parentheses, such as {@code =(hostPath)}. */
public record Anchor(Type type, String key) {
  /** What the sign before the parenthesis asks for. */
  public enum Type {
    CONDITION(""),
    GLOBAL("<"),
    NEGATION("X"),
    ADD_IF_ABSENT("+"),
    EQUALITY("="),
    EXISTENCE("^");

    private final String opening;

    Type(String sign) {
      this.opening = sign + "(";
    }
  }

  /** Null for an ordinary key. */
  public static @Nullable Anchor parse(String written) {
    if (written.indexOf('(') < 0) {
      return null;
    }
    String text = GoText.trim(written);
    if (!text.endsWith(")") || text.indexOf('\n') >= 0) {
      return null;
    }
    for (Type type : Type.values()) {
      if (text.startsWith(type.opening) && text.length() > type.opening.length() + 1) {
        return new Anchor(type, text.substring(type.opening.length(), text.length() - 1));
      }
    }
    return null;
  }

  /** The key without its anchor, if it has one. */
  public static String keyOf(String written) {
    Anchor anchor = parse(written);
    return anchor == null ? written : anchor.key;
  }

  /** Whether the anchor decides if a rule applies, and not if an object is valid. */
  public boolean isConditional() {
    return type == Type.CONDITION || type == Type.GLOBAL;
  }

  @Override
  public String toString() {
    return type.opening + key + ")";
  }
}
