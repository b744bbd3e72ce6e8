package dev.fleetgate.gateway.image.sigstore.verify;

/** Why a signature does not count. The message goes into denials. */
public final class Rejection extends RuntimeException {
  Rejection(String reason) {
    super(reason, null, false, false);
  }

  static void unless(boolean condition, String reason) {
    if (!condition) {
      throw new Rejection(reason);
    }
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
