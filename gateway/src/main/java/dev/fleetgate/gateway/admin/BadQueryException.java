package dev.fleetgate.gateway.admin;

/** A request's parameters make no sense. The message is for whoever sent it. */
final class BadQueryException extends Exception {
  BadQueryException(String message) {
    super(message, null, false, false);
  }
}
