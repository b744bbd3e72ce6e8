package dev.fleetgate.policies.rego.builtin;

import org.jspecify.annotations.Nullable;

/** An error of a built-in function. It has no text, since Rego shows none. */
final class Undefined extends RuntimeException {
  Undefined() {
    super(null, null, false, false);
  }

  static void unless(boolean condition) {
    if (!condition) {
      throw new Undefined();
    }
  }

  static <T> T ifNull(@Nullable T value) {
    if (value == null) {
      throw new Undefined();
    }
    return value;
  }
}
