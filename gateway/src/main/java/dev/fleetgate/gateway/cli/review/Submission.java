package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * An object that someone sends to a cluster's API server.
 *
 * @param location of the manifest, or of the workload from which a controller makes the object
 * @param manifest has a namespace if, and only if, its kind is namespaced
 * @param createdFor what in the input has the object made; empty if it is itself in the input
 */
record Submission(
    Location location, MapValue manifest, String plural, Requester requester, String createdFor) {
  ObjectType type() {
    return ObjectType.of(manifest);
  }

  ObjectId id() {
    return ObjectId.of(manifest);
  }

  /** The request that a webhook is sent: an UPDATE if there is an old object. */
  AdmissionRequest request(MapValue object, @Nullable MapValue old) {
    ObjectType type = type();
    ApiResource resource = new ApiResource(type.group(), type.version(), plural);
    String name = StoredObjects.name(object);
    String namespace = resource.isNamespaces() ? name : StoredObjects.namespace(manifest);
    Operation operation = old == null ? Operation.CREATE : Operation.UPDATE;
    Value oldObject = old == null ? NullValue.NULL : old;
    MapValue created =
        (MapValue) requester.review(object, type, plural, name, namespace).at("request");
    Value optionsKind = new StringValue(old == null ? "CreateOptions" : "UpdateOptions");
    MapValue raw =
        MapValue.builder()
            .putAll(created)
            .put("requestKind", created.at("kind"))
            .put("requestResource", created.at("resource"))
            .put("operation", operation.name())
            .put("oldObject", oldObject)
            .put("options", ((MapValue) created.at("options")).with("kind", optionsKind))
            .build();
    Target target = new Target(operation, type, resource, resource, "");
    return new AdmissionRequest(
        raw.at("uid").text(), target, namespace, name, object, oldObject, raw);
  }
}
