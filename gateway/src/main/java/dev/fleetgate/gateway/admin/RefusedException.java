package dev.fleetgate.gateway.admin;

/** A request gets an HTTP error. The message is for whoever sent it. */
class RefusedException extends Exception {
  private final int status;

  RefusedException(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  static RefusedException busy(String jobs) {
    return new RefusedException(429, "too many " + jobs + " at once; try again shortly");
  }

  int status() {
    return status;
  }
}
