package dev.fleetgate.policies.simulation;

import com.google.common.primitives.Longs;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.patch.ThreeWayMerge;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** What applying a manifest makes of an object that the cluster already holds. */
final class Update {
  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

  /** Their specs hardly change, and hold much that the cluster has added. */
  private static final Set<String> FIXED_TYPES =
      Set.of("v1 Pod", "batch/v1 Job", "v1 PersistentVolumeClaim", "v1 PersistentVolume");

  /** Helm, Argo CD and Flux mark their objects, and remove what they no longer set. */
  private static final List<String> INSTALLER_MARKS =
      List.of(
          "meta.helm.sh/release-name",
          "argocd.argoproj.io/tracking-id",
          "kustomize.toolkit.fluxcd.io/name");

  private Update() {}

  /** The object that the request holds, before it is decoded. */
  static MapValue applied(MapValue manifest, MapValue old, ObjectCodec codec) {
    MapValue readable = withoutWithheld(old);
    MapValue annotated = Edits.setIfUnset(manifest, Edits.ANNOTATIONS, MapValue.EMPTY);
    Value previous = previous(readable, labelsAreInstallers(old));
    MapValue object =
        ThreeWayMerge.of(readable, previous, annotated, codec.mergeSchema(), Steps.unlimited());
    if (Edits.get(manifest, "spec.strategy.type").text().equals("Recreate")) {
      object = Edits.copy(manifest, object, "spec.strategy");
    }
    if (ObjectType.of(manifest).equals(ObjectType.NAMESPACE)) {
      object = Edits.copy(old, object, "spec.finalizers");
    }
    object =
        Edits.copy(
            old,
            Edits.remove(object, "metadata.managedFields"),
            "metadata.uid",
            "metadata.generation",
            "metadata.resourceVersion",
            "metadata.creationTimestamp",
            "metadata.deletionTimestamp",
            "metadata.deletionGracePeriodSeconds");
    // A hand-written snapshot has none, and what the controllers make needs its owner's.
    return Edits.setIfUnset(object, "metadata.uid", new StringValue(Generated.uid(object)));
  }

  /** A snapshot withholds a Secret's values and annotations, so they cannot be kept. */
  private static MapValue withoutWithheld(MapValue old) {
    MapValue readable = old;
    for (String path : List.of("data", Edits.ANNOTATIONS)) {
      MapValue values = Edits.map(old, path);
      if (values.keys().stream().anyMatch(values::isWithheld)) {
        readable = Edits.remove(readable, path);
      }
    }
    return readable;
  }

  /**
   * The manifest that was applied before. Only client-side apply records it. Otherwise it is taken
   * to have set all but what the cluster assigns, so that a field which the new one drops is gone.
   */
  private static Value previous(MapValue old, boolean labelsAreInstallers) {
    MapValue annotations = Edits.map(old, Edits.ANNOTATIONS);
    MapValue recorded = recorded(annotations);
    if (recorded != null) {
      return recorded;
    }
    if (FIXED_TYPES.contains(ObjectType.of(old).toString())) {
      return MapValue.EMPTY;
    }
    MapValue written =
        Edits.set(
            old,
            Edits.ANNOTATIONS,
            annotations
                .without(Creation.TEMPLATE_GENERATION)
                .without(DeploymentController.REVISION));
    if (!labelsAreInstallers) {
      written = Edits.remove(written, "metadata.labels", Edits.ANNOTATIONS);
    }
    return Edits.remove(
        Edits.each(written, "spec.ports", port -> port.without("nodePort")),
        "status",
        "metadata.finalizers",
        "metadata.ownerReferences",
        "spec.replicas",
        "spec.clusterIP",
        "spec.clusterIPs",
        "spec.ipFamilies",
        "spec.ipFamilyPolicy",
        "spec.healthCheckNodePort");
  }

  /** A Namespace's are mostly the platform's, and dropping one would switch policies off. */
  private static boolean labelsAreInstallers(MapValue old) {
    Value metadata = old.at("metadata");
    return !ObjectType.of(old).equals(ObjectType.NAMESPACE)
        && Stream.of("labels", "annotations")
            .flatMap(key -> Edits.map(metadata, key).keys().stream())
            .anyMatch(key -> key.equals(LAST_APPLIED) || INSTALLER_MARKS.contains(key));
  }

  private static @Nullable MapValue recorded(MapValue annotations) {
    String json = annotations.at(LAST_APPLIED).text();
    try {
      return !json.isEmpty() && Json.parse(json) instanceof MapValue manifest ? manifest : null;
    } catch (JacksonException notJson) {
      return null;
    }
  }

  /** What the API server sets between mutation and validation. */
  static MapValue prepare(MapValue admitted, MapValue old, ObjectCodec codec) {
    String type = ObjectType.of(admitted).toString();
    MapValue object =
        switch (type) {
          case "v1 Service" -> ServiceAllocation.reallocate(admitted, old);
          case "apps/v1 DaemonSet" -> withTemplateGeneration(admitted, old);
          default -> admitted;
        };
    if (codec.protectsStatus()) {
      object = Edits.copy(old, object, "status");
    }
    long generation = Edits.number(old, "metadata.generation");
    boolean changed =
        generation > 0
            && (!object.without("metadata").equals(old.without("metadata"))
                || (type.equals("apps/v1 Deployment") && differ(object, old, Edits.ANNOTATIONS)));
    return changed ? Edits.set(object, "metadata.generation", IntValue.of(generation + 1)) : object;
  }

  private static MapValue withTemplateGeneration(MapValue daemonSet, MapValue old) {
    Long held =
        Longs.tryParse(Edits.get(old, Edits.ANNOTATIONS).at(Creation.TEMPLATE_GENERATION).text());
    long generation = (held == null ? 1 : held) + (differ(daemonSet, old, "spec.template") ? 1 : 0);
    return Edits.put(
        daemonSet, Edits.ANNOTATIONS, Creation.TEMPLATE_GENERATION, Long.toString(generation));
  }

  private static boolean differ(Value one, Value other, String path) {
    return !Edits.get(one, path).equals(Edits.get(other, path));
  }
}
