package dev.fleetgate.policies.support.crypto;

import org.jspecify.annotations.Nullable;

/** Input that Go refuses. It has no text, which could quote a key. */
public final class Malformed extends RuntimeException {
  Malformed() {
    super(null, null, false, false);
  }

  static void unless(boolean condition) {
    if (!condition) {
      throw new Malformed();
    }
  }

  static <T> T ifNull(@Nullable T value) {
    if (value == null) {
      throw new Malformed();
    }
    return value;
  }
}
