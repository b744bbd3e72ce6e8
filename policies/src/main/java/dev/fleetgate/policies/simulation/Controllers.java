package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.BuiltInPlurals;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.util.ArrayList;
import java.util.List;

/**
 * What kube-controller-manager creates for a workload. One Pod stands for all, and a workload that
 * is paused, suspended or scaled to zero has one too, since it is there to run some day.
 */
public final class Controllers {
  private static final List<String> GROUPS =
      List.of(
          "system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated");
  private static final String NODE_TERMS =
      "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution";
  private static final MapValue ONE_NODE =
      Edits.literal(
          """
          {'nodeSelectorTerms': [
            {'matchFields': [{'key': 'metadata.name', 'operator': 'In', 'values': ['node']}]}]}
          """);

  private Controllers() {}

  /** The requests that follow directly from a stored object, in their order. */
  public static List<ControllerRequest> requestsFor(MapValue stored, FactReader facts) {
    if (ObjectType.of(stored).toString().equals("v1 Pod")) {
      return sentBy("ephemeral-volume", ephemeralClaims(stored));
    }
    boolean scheduled = ObjectType.of(stored).toString().equals("batch/v1 CronJob");
    if (Edits.get(stored, scheduled ? "spec.jobTemplate.spec.template.spec" : "spec.template.spec")
        .at("containers")
        .isNull()) {
      return List.of();
    }
    return switch (ObjectType.of(stored).toString()) {
      case "apps/v1 Deployment" ->
          sentBy("deployment", List.of(DeploymentController.replicaSet(stored)));
      case "apps/v1 ReplicaSet" -> sentBy("replicaset", List.of(Dependents.pod(stored)));
      case "v1 ReplicationController" -> sentBy("replication", List.of(Dependents.pod(stored)));
      case "apps/v1 DaemonSet" ->
          sentBy(
              "daemon-set",
              List.of(Dependents.revision(stored, Dependents.REVISION_HASH), daemon(stored)));
      case "apps/v1 StatefulSet" -> sentBy("statefulset", StatefulSetController.objects(stored));
      case "batch/v1 Job" -> sentBy("job", JobControllers.pods(stored));
      case "batch/v1 CronJob" ->
          sentBy("cronjob", List.of(JobControllers.job(stored, facts.now())));
      default -> List.of();
    };
  }

  private static MapValue daemon(MapValue daemonSet) {
    String generation =
        Edits.get(daemonSet, Edits.ANNOTATIONS).at(Creation.TEMPLATE_GENERATION).text();
    MapValue pod = Tolerations.ofDaemon(Dependents.pod(daemonSet));
    pod = Edits.put(pod, Edits.LABELS, "pod-template-generation", generation);
    pod = Edits.put(pod, Edits.LABELS, Dependents.REVISION_HASH, Generated.templateHash(daemonSet));
    return Edits.set(pod, NODE_TERMS, ONE_NODE);
  }

  private static List<MapValue> ephemeralClaims(MapValue pod) {
    List<MapValue> claims = new ArrayList<>();
    for (Value volume : Edits.get(pod, "spec.volumes").items()) {
      if (Edits.get(volume, "ephemeral.volumeClaimTemplate") instanceof MapValue template) {
        MapValue claim =
            Dependents.of(pod, new ObjectType("v1", "PersistentVolumeClaim"), template);
        String name = StoredObjects.name(pod) + "-" + volume.at("name").text();
        claims.add(Edits.set(claim, "metadata.name", name));
      }
    }
    return claims;
  }

  private static List<ControllerRequest> sentBy(String controller, List<MapValue> objects) {
    String user = "system:serviceaccount:kube-system:" + controller + "-controller";
    return objects.stream()
        .map(
            object ->
                new ControllerRequest(
                    user,
                    GROUPS,
                    BuiltInPlurals.ofKind(object.at("kind").text()).orElseThrow(),
                    object))
        .toList();
  }
}
