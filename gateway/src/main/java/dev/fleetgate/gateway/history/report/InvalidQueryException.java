package dev.fleetgate.gateway.history.report;

/** A period, filter or position that the history cannot answer for. The message is for the user. */
public final class InvalidQueryException extends Exception {
  InvalidQueryException(String message) {
    super(message);
  }
}
