package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.regex.Pattern;

/** The ReplicaSet of a Deployment's first revision. */
final class DeploymentController {
  private static final String PREFIX = "deployment.kubernetes.io/";
  static final String REVISION = PREFIX + "revision";

  private static final String HASH = "pod-template-hash";
  private static final int MAX_NAME_LENGTH = 253;
  private static final Pattern PERCENT = Pattern.compile("[0-9]{1,9}%");

  private DeploymentController() {}

  static MapValue replicaSet(MapValue deployment) {
    String hash = Generated.templateHash(deployment);
    MapValue spec =
        Edits.copy(
            deployment.at("spec"),
            MapValue.EMPTY,
            "replicas",
            "minReadySeconds",
            "selector",
            "template");
    spec = Edits.put(spec, "selector.matchLabels", HASH, hash);
    spec = Edits.put(spec, "template.metadata.labels", HASH, hash);
    String name =
        Generated.cut(StoredObjects.name(deployment), MAX_NAME_LENGTH - hash.length() - 1);
    MapValue set =
        Dependents.of(deployment, new ObjectType("apps/v1", "ReplicaSet"), MapValue.EMPTY);
    set = Edits.set(set, "metadata.name", name + "-" + hash);
    set = Edits.set(set, Edits.LABELS, Edits.get(spec, "template.metadata.labels"));
    return Edits.set(set, Edits.ANNOTATIONS, annotations(deployment)).with("spec", spec);
  }

  private static MapValue annotations(MapValue deployment) {
    long replicas = Edits.number(deployment, "spec.replicas");
    MapValue copied =
        Edits.map(deployment, Edits.ANNOTATIONS)
            .without("kubectl.kubernetes.io/last-applied-configuration")
            .without("deprecated.deployment.rollback.to")
            .without(PREFIX + "revision-history");
    return MapValue.builder()
        .putAll(copied)
        .put(REVISION, "1")
        .put(PREFIX + "desired-replicas", Long.toString(replicas))
        .put(PREFIX + "max-replicas", Long.toString(replicas + surge(deployment, replicas)))
        .build();
  }

  private static long surge(MapValue deployment, long replicas) {
    String path = "spec.strategy.rollingUpdate.maxSurge";
    String text = Edits.get(deployment, path).text();
    return PERCENT.matcher(text).matches()
        ? (Long.parseLong(text, 0, text.length() - 1, 10) * replicas + 99) / 100
        : Edits.number(deployment, path);
  }
}
