package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Comparator;
import java.util.List;

/** The admission plugins that are on by default and change objects, in the API server's order. */
record AdmissionPlugins(ClusterObjects cluster) {
  private static final MapValue NOT_READY =
      Edits.literal("{'key': 'node.kubernetes.io/not-ready', 'effect': 'NoSchedule'}");

  MapValue onCreate(MapValue object) throws RejectedException {
    return switch (ObjectType.of(object).toString()) {
      case "v1 Pod" -> pod(object);
      case "v1 PersistentVolumeClaim" -> protect(storageClass(object), "pvc");
      case "v1 PersistentVolume" -> protect(object, "pv");
      case "storage.k8s.io/v1 VolumeAttributesClass" -> protect(object, "vac");
      case "networking.k8s.io/v1 Ingress" -> ingressClass(object);
      case "v1 Node" -> taint(object);
      default -> object;
    };
  }

  private MapValue pod(MapValue written) throws RejectedException {
    MapValue pod = LimitRanger.withDefaults(written, cluster);
    pod = ServiceAccountPlugin.admit(pod, cluster);
    pod = PodClasses.withPriority(pod, cluster);
    pod = Tolerations.withDefaultSeconds(pod);
    return PodClasses.withRuntimeClass(pod, cluster);
  }

  private static MapValue protect(MapValue object, String what) {
    return Edits.appendIfMissing(
        object, "metadata.finalizers", "kubernetes.io/" + what + "-protection");
  }

  private static MapValue taint(MapValue node) {
    boolean tainted =
        Edits.get(node, "spec.taints").items().stream()
            .anyMatch(
                taint -> Edits.copy(taint, MapValue.EMPTY, "key", "effect").equals(NOT_READY));
    return tainted ? node : Edits.append(node, "spec.taints", NOT_READY);
  }

  private MapValue storageClass(MapValue claim) {
    return withDefaultClass(
        claim,
        "spec.storageClassName",
        "volume.beta.kubernetes.io/storage-class",
        ClusterObjects.STORAGE_CLASS,
        List.of(
            "storageclass.kubernetes.io/is-default-class",
            "storageclass.beta.kubernetes.io/is-default-class"));
  }

  private MapValue ingressClass(MapValue ingress) {
    return withDefaultClass(
        ingress,
        "spec.ingressClassName",
        "kubernetes.io/ingress.class",
        ClusterObjects.INGRESS_CLASS,
        List.of("ingressclass.kubernetes.io/is-default-class"));
  }

  /** Of several default classes, the newest counts. */
  private MapValue withDefaultClass(
      MapValue object, String field, String annotation, ObjectType type, List<String> marks) {
    if (!Edits.get(object, field).isNull() || !annotation(object, annotation).isNull()) {
      return object;
    }
    Comparator<Value> byAge =
        Comparator.comparing(each -> Edits.get(each, "metadata.creationTimestamp").text());
    return cluster.list(type, "").stream()
        .filter(each -> marks.stream().anyMatch(key -> annotation(each, key).text().equals("true")))
        .min(byAge.reversed().thenComparing(StoredObjects::name))
        .map(chosen -> Edits.set(object, field, StoredObjects.name(chosen)))
        .orElse(object);
  }

  private static Value annotation(Value object, String key) {
    return Edits.get(object, Edits.ANNOTATIONS).at(key);
  }
}
