package dev.fleetgate.policies.model.patch;

/** A mutation does not apply. The message says why, in the words of the tool whose patch it is. */
public final class PatchException extends Exception {
  public PatchException(String message) {
    super(message, null, false, false);
  }

  public PatchException within(String context) {
    return new PatchException(context + ": " + getMessage());
  }
}
