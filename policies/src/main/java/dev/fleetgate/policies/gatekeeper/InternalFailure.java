package dev.fleetgate.policies.gatekeeper;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.kubernetes.Status;
import dev.fleetgate.policies.policy.Finding;
import dev.fleetgate.policies.policy.Violation;
import dev.fleetgate.policies.source.Location;

/** What Gatekeeper answers with 500, whatever a constraint's action is. */
final class InternalFailure extends Exception {

  InternalFailure(String message) {
    super(message, null, false, false);
  }

  Finding finding(Location location) {
    String message = requireNonNull(getMessage());
    return new Finding(
        Finding.Action.DENY,
        Status.INTERNAL_ERROR,
        new Violation(message, true),
        message,
        message,
        location);
  }
}
