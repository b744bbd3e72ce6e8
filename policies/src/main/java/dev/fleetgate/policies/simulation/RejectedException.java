package dev.fleetgate.policies.simulation;

/** The API server itself would refuse the request. The message gives its reason. */
public final class RejectedException extends Exception {
  RejectedException(String reason) {
    super(reason, null, false, false);
  }
}
