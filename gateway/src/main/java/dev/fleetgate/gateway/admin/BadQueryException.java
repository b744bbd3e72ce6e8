package dev.fleetgate.gateway.admin;

/** A request's parameters make no sense. */
final class BadQueryException extends RefusedException {
  BadQueryException(String message) {
    super(400, message);
  }
}
