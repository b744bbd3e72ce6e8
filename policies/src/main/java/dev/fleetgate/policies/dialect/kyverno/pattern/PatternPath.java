package dev.fleetgate.policies.dialect.kyverno.pattern;

import org.jspecify.annotations.Nullable;

/** A place in the object. It becomes text only if a message needs it. */
record PatternPath(@Nullable PatternPath parent, @Nullable String key, int index) {
  static final PatternPath ROOT = new PatternPath(null, null, 0);

  PatternPath member(String name) {
    return new PatternPath(this, name, 0);
  }

  PatternPath item(int position) {
    return new PatternPath(this, null, position);
  }

  @Override
  public String toString() {
    return parent == null ? "/" : parent + (key == null ? Integer.toString(index) : key) + "/";
  }
}
