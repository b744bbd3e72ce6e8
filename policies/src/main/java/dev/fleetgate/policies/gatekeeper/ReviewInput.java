package dev.fleetgate.policies.gatekeeper;

import dev.fleetgate.policies.fact.FactKey;
import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.kubernetes.ApiResource;
import dev.fleetgate.policies.kubernetes.ObjectType;
import dev.fleetgate.policies.kubernetes.Operation;
import dev.fleetgate.policies.policy.Evaluation;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.NullValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;
import java.util.Set;

/** Rego's {@code input.review}: the request as Gatekeeper writes it out again. */
record ReviewInput(MapValue value) {
  static final String NAMESPACE_OBJECT = "namespaceObject";

  private static final MapValue NO_RESOURCE = new ApiResource("", "", "").toValue();
  private static final MapValue NO_KIND = new ObjectType("", "").toValue();
  private static final Set<String> LEFT_OUT_IF_EMPTY =
      Set.of(
          "name", "subResource", "requestSubResource", "requestKind", "requestResource", "dryRun");

  static MapValue of(Evaluation evaluation, boolean withNamespace) {
    MapValue review = evaluation.shared(ReviewInput.class, ReviewInput::derive).value;
    AdmissionRequest request = evaluation.request();
    Value namespace =
        withNamespace && request.namespaced()
            ? evaluation.read(FactKey.namespace(request.namespace()))
            : null;
    return namespace == null ? review : review.with(NAMESPACE_OBJECT, namespace);
  }

  private static ReviewInput derive(AdmissionRequest request) {
    MapValue.Builder review =
        MapValue.builder()
            .put("uid", "")
            .put("kind", NO_KIND)
            .put("resource", NO_RESOURCE)
            .put("operation", "")
            .put("userInfo", MapValue.EMPTY)
            .put("options", NullValue.NULL);
    request
        .raw()
        .forEach(
            (key, value) -> {
              boolean empty =
                  value.isNull() || (value instanceof StringValue text && text.value().isEmpty());
              if (!key.equals("namespace") && !(empty && LEFT_OUT_IF_EMPTY.contains(key))) {
                review.put(key, value);
              }
            });
    if (request.stored()) {
      // A message that names the user would otherwise be undefined, and its violation lost.
      review.put(
          "userInfo",
          ((MapValue) request.raw().at("userInfo")).with("username", new StringValue("(unknown)")));
    }
    return new ReviewInput(
        review
            .putUnlessEmpty("namespace", request.namespaced() ? request.namespace() : "")
            .put("object", subject(request))
            .put("oldObject", request.oldObject())
            .build());
  }

  /** On DELETE, Gatekeeper shows the old object as the object. */
  static Value subject(AdmissionRequest request) {
    return request.target().operation() == Operation.DELETE
        ? request.oldObject()
        : request.object();
  }
}
