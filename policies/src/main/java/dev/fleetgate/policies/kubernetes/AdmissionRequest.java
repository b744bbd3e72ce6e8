package dev.fleetgate.policies.kubernetes;

import dev.fleetgate.policies.value.BoolValue;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.NullValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;

/**
 * The request inside an AdmissionReview. Strings that it lacks are empty, and objects JSON null.
 *
 * @param raw the request as it came, for the members that only policies read
 */
public record AdmissionRequest(
    String uid,
    Target target,
    String namespace,
    String name,
    Value object,
    Value oldObject,
    MapValue raw) {

  /** True for a request inside a namespace. One for a Namespace itself names it too, but is not. */
  public boolean namespaced() {
    return !namespace.isEmpty() && !target.resource().isNamespaces();
  }

  public String username() {
    return raw.at("userInfo").at("username").text();
  }

  public boolean dryRun() {
    return raw.at("dryRun") == BoolValue.TRUE;
  }

  /** The request that would create the old object. */
  public AdmissionRequest asCreationOfOld() {
    Target creation =
        new Target(
            Operation.CREATE,
            target.type(),
            target.resource(),
            target.requestResource(),
            target.subResource());
    return new AdmissionRequest(
        uid,
        creation,
        namespace,
        name,
        oldObject,
        NullValue.NULL,
        raw.with("operation", new StringValue(Operation.CREATE.name())));
  }

  public AdmissionRequest withObject(Value changed) {
    return new AdmissionRequest(uid, target, namespace, name, changed, oldObject, raw);
  }
}
