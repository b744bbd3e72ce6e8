package dev.fleetgate.policies.dialect.gatekeeper;

import dev.fleetgate.policies.language.rego.eval.SharedReview;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.NamespaceObject;

/** Rego's {@code input.review}: the request as Gatekeeper writes it out again. */
record ReviewInput(MapValue value, SharedReview shared) {
  static final String NAMESPACE_OBJECT = "namespaceObject";

  private static final MapValue NO_RESOURCE = new ApiResource("", "", "").toValue();
  private static final MapValue NO_KIND = new ObjectType("", "").toValue();

  static MapValue of(Evaluation evaluation, boolean withNamespace) {
    MapValue review = evaluation.shared(ReviewInput.class, ReviewInput::derive).value;
    Value namespace = withNamespace ? NamespaceObject.of(evaluation, whole -> whole) : null;
    return namespace == null ? review : review.with(NAMESPACE_OBJECT, namespace);
  }

  /** The Namespace is a fact that each policy reads for itself, so with it nothing is shared. */
  static SharedReview shared(Evaluation evaluation, boolean withNamespace) {
    return withNamespace
        ? new SharedReview(of(evaluation, true))
        : evaluation.shared(ReviewInput.class, ReviewInput::derive).shared;
  }

  private static ReviewInput derive(AdmissionRequest request) {
    MapValue raw = request.raw();
    MapValue user =
        raw.at("userInfo") instanceof MapValue given
            ? given.filter(member -> !isEmpty(member))
            : MapValue.EMPTY;
    if (request.stored()) {
      // A message that names the user would otherwise be undefined, and its violation lost.
      user = user.with("username", new StringValue("(unknown)"));
    }
    MapValue.Builder review =
        MapValue.builder()
            // What templates read most stands first, as a search goes through the members in turn.
            .put("object", subject(request))
            .put("operation", raw.at("operation").text())
            .put("uid", raw.at("uid").text())
            .put("kind", filled(NO_KIND, raw.at("kind")))
            .put("resource", filled(NO_RESOURCE, raw.at("resource")))
            .putUnlessEmpty("subResource", raw.at("subResource").text())
            .putUnlessEmpty("requestSubResource", raw.at("requestSubResource").text())
            .putUnlessEmpty("name", raw.at("name").text())
            .put("userInfo", user)
            .put("oldObject", request.oldObject())
            .put("options", raw.at("options"));
    if (!raw.at("requestKind").isNull()) {
      review.put("requestKind", filled(NO_KIND, raw.at("requestKind")));
    }
    if (!raw.at("requestResource").isNull()) {
      review.put("requestResource", filled(NO_RESOURCE, raw.at("requestResource")));
    }
    if (!raw.at("dryRun").isNull()) {
      review.put("dryRun", raw.at("dryRun"));
    }
    if (request.namespaced()) {
      review.put("namespace", request.namespace());
    } else {
      review.put(NAMESPACE_OBJECT, NullValue.NULL);
    }
    MapValue value = review.build();
    return new ReviewInput(value, new SharedReview(value));
  }

  private static boolean isEmpty(Value value) {
    return value.isNull()
        || (value instanceof StringValue text && text.value().isEmpty())
        || (value instanceof ListValue list && list.size() == 0)
        || (value instanceof MapValue map && map.size() == 0);
  }

  /** A suite's review may leave out members that Gatekeeper then writes as empty strings. */
  private static MapValue filled(MapValue blank, Value given) {
    Value[] members = new Value[blank.size()];
    for (int i = 0; i < members.length; i++) {
      members[i] = given.at(blank.keyAt(i)) instanceof StringValue text ? text : blank.valueAt(i);
    }
    return blank.withValues(members);
  }

  /** On DELETE, Gatekeeper shows the old object as the object. */
  static Value subject(AdmissionRequest request) {
    return request.target().operation() == Operation.DELETE
        ? request.oldObject()
        : request.object();
  }
}
