package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.match.BuiltInPlurals;
import dev.fleetgate.policies.model.value.Value;

/** The API server itself would refuse the request. The message gives its reason. */
public final class RejectedException extends Exception {
  RejectedException(String reason) {
    super(reason, null, false, false);
  }

  /** An admission plugin's refusal of a built-in object. */
  static RejectedException forbidden(Value object, String reason) {
    String plural = BuiltInPlurals.ofKind(object.at("kind").text()).orElseThrow();
    return new RejectedException(
        plural + " \"" + Generated.label(object) + "\" is forbidden: " + reason);
  }
}
