package dev.fleetgate.gateway.review;

import dev.fleetgate.policies.kubernetes.AdmissionReview;
import dev.fleetgate.policies.kubernetes.ApiResource;
import dev.fleetgate.policies.kubernetes.ObjectType;
import dev.fleetgate.policies.kubernetes.Operation;
import dev.fleetgate.policies.kubernetes.StoredObjects;
import dev.fleetgate.policies.source.Manifest;
import dev.fleetgate.policies.value.ListValue;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.StringValue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Who creates a manifest, and in which namespace if it names none. */
public record Requester(String user, List<String> groups, String namespace) {
  /** The review that an API server sends for {@code kubectl create}, but without its defaulting. */
  MapValue create(Manifest manifest, String plural, boolean namespaced) {
    ObjectType type = manifest.type();
    String named = manifest.namespace().isEmpty() ? namespace : manifest.namespace();
    MapValue object = manifest.stored();
    if (namespaced) {
      object = StoredObjects.withMetadata(object, "namespace", new StringValue(named));
    }
    String ofClusterScoped = type.equals(ObjectType.NAMESPACE) ? manifest.name() : "";
    Set<String> allGroups = new LinkedHashSet<>(groups);
    allGroups.add("system:authenticated");
    MapValue request =
        MapValue.builder()
            .put("uid", UUID.randomUUID().toString())
            .put("kind", type.toValue())
            .put("resource", new ApiResource(type.group(), type.version(), plural).toValue())
            .putUnlessEmpty("name", manifest.name())
            .putUnlessEmpty("namespace", namespaced ? named : ofClusterScoped)
            .put("operation", Operation.CREATE.name())
            .put(
                "userInfo",
                MapValue.builder()
                    .put("username", user)
                    .put("groups", ListValue.ofStrings(allGroups))
                    .build())
            .put("object", object)
            .put("dryRun", false)
            .put(
                "options",
                MapValue.builder()
                    .put("apiVersion", "meta.k8s.io/v1")
                    .put("kind", "CreateOptions")
                    .build())
            .build();
    return MapValue.builder()
        .put("apiVersion", AdmissionReview.V1)
        .put("kind", AdmissionReview.KIND)
        .put("request", request)
        .build();
  }
}
