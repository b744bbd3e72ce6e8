package dev.fleetgate.gateway.git;

import java.io.IOException;

/** A failure whose message is for the user, and quotes no credential. */
class GitException extends IOException {
  GitException(String message) {
    super(message);
  }

  /** The server answered, and what it has cannot be used. Asking again would not help. */
  static class Refused extends GitException {
    Refused(String message) {
      super(message);
    }
  }

  /** The download's deltas do not fit in memory. One that builds on no earlier commit may. */
  static final class LargeDeltas extends Refused {
    LargeDeltas(String message) {
      super(message);
    }
  }
}
