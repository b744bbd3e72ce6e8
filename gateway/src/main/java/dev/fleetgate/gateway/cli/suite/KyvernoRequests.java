package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.gateway.cli.review.Requester;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Overlays;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ResourceEndpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Makes the requests for a Kyverno test's resources. */
record KyvernoRequests(KyvernoValues values, Field user, CaseFacts facts) {
  private static final Requester NOBODY = new Requester("", List.of(), "");

  /** The namespace by which a test knows a resource, even a cluster-scoped one. */
  static String namespaceOf(Manifest resource) {
    return resource.namespace().isEmpty() ? "default" : resource.namespace();
  }

  /** Bindings that give the test's user the roles which it states. */
  static List<MapValue> bindingsOf(Field user) {
    String username = user.get("userInfo").get("username").string();
    List<MapValue> bindings = new ArrayList<>();
    for (String role : user.get("roles").strings()) {
      int colon = role.indexOf(':');
      bindings.add(
          binding(
              "Role", role.substring(0, Math.max(0, colon)), role.substring(colon + 1), username));
    }
    for (String role : user.get("clusterRoles").strings()) {
      bindings.add(binding("ClusterRole", "", role, username));
    }
    return bindings;
  }

  private static MapValue binding(String kind, String namespace, String role, String username) {
    MapValue.Builder metadata =
        MapValue.builder().put("name", role).putUnlessEmpty("namespace", namespace);
    MapValue.Builder subject = MapValue.builder().put("kind", "User").put("name", username);
    return MapValue.builder()
        .put("apiVersion", "rbac.authorization.k8s.io/v1")
        .put("kind", kind + "Binding")
        .put("metadata", metadata.build())
        .put("roleRef", MapValue.builder().put("kind", kind).put("name", role).build())
        .put("subjects", ListValue.of(subject.build()))
        .build();
  }

  /** As it is written, with a namespace unless its kind is known to have none. */
  MapValue objectOf(Manifest resource) {
    MapValue object = StoredObjects.normalize(resource.root().value(), resource.type());
    return isNamespaced(resource.type())
        ? StoredObjects.withMetadata(object, "namespace", new StringValue(namespaceOf(resource)))
        : object;
  }

  private boolean isNamespaced(ObjectType type) {
    return facts.resource(type).map(ResourceEndpoint::namespaced).orElse(true);
  }

  /**
   * @param object the resource as earlier policies have left it
   * @param stated what the test's values say of the request
   */
  AdmissionRequest of(Manifest resource, MapValue object, Value stated)
      throws InvalidReviewException {
    ObjectType type = resource.type();
    String plural =
        facts.resource(type).map(ResourceEndpoint::plural).orElse(Requester.guessPlural(type));
    String ofClusterScoped = type.equals(ObjectType.NAMESPACE) ? resource.name() : "";
    String namespace = isNamespaced(type) ? namespaceOf(resource) : ofClusterScoped;
    MapValue review = NOBODY.review(object, type, plural, resource.name(), namespace);
    MapValue.Builder request = MapValue.builder().putAll((MapValue) review.at("request"));
    Operation operation = Operation.CREATE;
    Optional<KyvernoValues.SubresourceKind> subresource = values.subresourceOf(type);
    if (subresource.isPresent()) {
      KyvernoValues.SubresourceKind sub = subresource.get();
      ApiResource parent =
          new ApiResource(sub.parent().group(), sub.parent().version(), sub.plural());
      request.put("resource", parent.toValue()).put("subResource", sub.name());
      operation = operationOn(sub.name());
    }
    if (KyvernoValues.isOperation(stated.at("operation"))) {
      operation = Operation.valueOf(stated.at("operation").text());
    }
    boolean existed = operation == Operation.UPDATE || operation == Operation.DELETE;
    request
        .put("operation", operation.name())
        .put("userInfo", userInfo())
        .put(
            "object",
            operation == Operation.DELETE ? NullValue.NULL : over(object, stated.at("object")))
        .put("oldObject", over(existed ? object : NullValue.NULL, stated.at("oldObject")));
    return AdmissionReview.of(review.with("request", request.build())).request();
  }

  /** It is empty only if the test states no user, since rules then match any. */
  private Value userInfo() {
    if (user.get("userInfo").value() instanceof MapValue stated && stated.size() > 0) {
      return stated;
    }
    return bindingsOf(user).isEmpty()
        ? MapValue.EMPTY
        : MapValue.EMPTY.with("groups", ListValue.EMPTY);
  }

  /** The one by which a subresource is written. */
  private static Operation operationOn(String subresource) {
    return switch (subresource) {
      case "exec", "attach", "portforward", "proxy" -> Operation.CONNECT;
      case "binding", "eviction", "token" -> Operation.CREATE;
      default -> Operation.UPDATE;
    };
  }

  private static Value over(Value object, Value stated) {
    return stated.isNull() ? object : Overlays.merge(object, stated);
  }
}
