package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;

/** What the API server sets in a new object between mutation and validation. */
final class Creation {
  static final String TEMPLATE_GENERATION = "deprecated.daemonset.template.generation";

  /** The built-in kinds that count the changes to their spec. All custom resources do. */
  private static final Set<String> WITH_GENERATION =
      Set.of(
          "CronJob",
          "CustomResourceDefinition",
          "DaemonSet",
          "Deployment",
          "DeviceClass",
          "EndpointSlice",
          "FlowSchema",
          "Ingress",
          "IngressClass",
          "Job",
          "MutatingWebhookConfiguration",
          "NetworkPolicy",
          "Pod",
          "PodDisruptionBudget",
          "PodTemplate",
          "PriorityClass",
          "PriorityLevelConfiguration",
          "ReplicaSet",
          "ReplicationController",
          "ResourceSlice",
          "StatefulSet",
          "ValidatingAdmissionPolicy",
          "ValidatingAdmissionPolicyBinding",
          "ValidatingWebhookConfiguration");

  private static final String TEMPLATE_LABELS = "spec.template.metadata.labels";

  private Creation() {}

  static MapValue prepare(MapValue admitted, ObjectCodec codec, Instant now) {
    StringValue time = new StringValue(now.truncatedTo(ChronoUnit.SECONDS).toString());
    MapValue object = identified(admitted, time);
    if (codec.protectsStatus()) {
      object = object.without("status");
    }
    boolean builtIn = codec instanceof ObjectCodec.BuiltIn;
    String kind = object.at("kind").text();
    if (builtIn ? WITH_GENERATION.contains(kind) : codec instanceof CustomResourceCodec) {
      object = Edits.set(object, "metadata.generation", IntValue.of(1));
    }
    return builtIn ? ofKind(kind, object, time) : object;
  }

  static MapValue identified(MapValue admitted, Value time) {
    MapValue object = admitted;
    if (StoredObjects.name(object).isEmpty() && !Generated.label(object).isEmpty()) {
      object = Edits.set(object, "metadata.name", Generated.name(Generated.label(object), object));
    }
    object = Edits.set(object, "metadata.uid", Generated.uid(object));
    return Edits.set(object, "metadata.creationTimestamp", time);
  }

  private static MapValue ofKind(String kind, MapValue object, Value time) {
    return switch (kind) {
      case "CustomResourceDefinition" -> ComputedDefaults.storedVersion(object);
      case "DaemonSet" ->
          Edits.get(object, Edits.ANNOTATIONS).at(TEMPLATE_GENERATION).text().equals("0")
              ? Edits.put(object, Edits.ANNOTATIONS, TEMPLATE_GENERATION, "1")
              : object;
      case "Job" -> withJobSelector(object);
      case "Namespace" ->
          Edits.appendIfMissing(
              Edits.set(StoredObjects.withNameLabel(object), "status.phase", "Active"),
              "spec.finalizers",
              "kubernetes");
      case "PersistentVolume" ->
          Edits.set(
              Edits.set(object, "status.phase", "Pending"), "status.lastPhaseTransitionTime", time);
      case "PersistentVolumeClaim" -> withDataSources(object);
      case "Pod" -> PodCreation.prepare(object, time);
      case "Service" -> ServiceAllocation.allocate(object);
      case "ServiceAccount" ->
          Edits.each(object, "secrets", secret -> Edits.copy(secret, MapValue.EMPTY, "name"));
      default -> object;
    };
  }

  @SuppressWarnings("ReferenceEquality")
  private static MapValue withJobSelector(MapValue written) {
    if (Edits.get(written, "spec.manualSelector") == BoolValue.TRUE) {
      return written;
    }
    String name = StoredObjects.name(written);
    String uid = Edits.get(written, "metadata.uid").text();
    MapValue.Builder labels = MapValue.builder();
    for (String prefix : List.of("", "batch.kubernetes.io/")) {
      labels.put(prefix + "job-name", name).put(prefix + "controller-uid", uid);
    }
    MapValue selector = MapValue.builder().put("batch.kubernetes.io/controller-uid", uid).build();
    MapValue job = Edits.putMissing(written, TEMPLATE_LABELS, labels.build());
    job = Edits.putMissing(job, "spec.selector.matchLabels", selector);
    // A Job without labels is given its template's very map, in Go as here, so both get these.
    Value own = Edits.get(written, Edits.LABELS);
    boolean shared = !own.isNull() && own == Edits.get(written, TEMPLATE_LABELS);
    return shared ? Edits.set(job, Edits.LABELS, Edits.get(job, TEMPLATE_LABELS)) : job;
  }

  /** Each of the two fields is filled from the other. The older one takes only two kinds. */
  private static MapValue withDataSources(MapValue claim) {
    Value reference = Edits.get(claim, "spec.dataSourceRef");
    if (!reference.isNull()) {
      return reference.at("namespace").text().isEmpty()
          ? Edits.setIfUnset(claim, "spec.dataSource", Edits.asMap(reference).without("namespace"))
          : claim;
    }
    Value source = Edits.get(claim, "spec.dataSource");
    String type = source.at("apiGroup").text() + "/" + source.at("kind").text();
    return type.equals("/PersistentVolumeClaim")
            || type.equals("snapshot.storage.k8s.io/VolumeSnapshot")
        ? Edits.set(claim, "spec.dataSourceRef", source)
        : Edits.remove(claim, "spec.dataSource");
  }
}
