package dev.fleetgate.policies.spi.exemption;

import static dev.fleetgate.policies.spi.exemption.ObjectAges.created;

import com.google.common.primitives.Longs;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Tells the ReplicaSets that a Deployment's controller made from those that only refer to it. A
 * user can write the same references, labels and annotations, and the controller even adopts such a
 * ReplicaSet. What a user cannot do is to create one earlier than the controller did.
 */
final class DeploymentRevisions {
  private static final String HASH = "pod-template-hash";

  private DeploymentRevisions() {}

  /**
   * @param toCreatePod the ReplicaSet is about to get another Pod
   * @param owned the ReplicaSets that refer to the Deployment
   */
  static boolean include(
      Value deployment, Value replicaSet, boolean toCreatePod, Supplier<List<Value>> owned) {
    String name = StoredObjects.name(replicaSet);
    String hash = StoredObjects.labels(template(replicaSet)).at(HASH).text();
    if (!name.equals(StoredObjects.name(deployment) + "-" + hash)) {
      return false;
    }
    boolean current = isCurrent(deployment, replicaSet);
    if (!ObjectAges.isKnown(replicaSet)) {
      return current;
    }
    List<Value> others =
        owned.get().stream()
            .filter(each -> ObjectAges.isKnown(each) && !StoredObjects.name(each).equals(name))
            .toList();
    if (current) {
      // The controller too takes the oldest of those that have the Deployment's template.
      return others.stream()
          .noneMatch(each -> created(each) < created(replicaSet) && isCurrent(deployment, each));
    }
    return isEarlier(deployment, replicaSet, others)
        && !(toCreatePod && others.stream().anyMatch(each -> hasTakenOver(deployment, each)));
  }

  /** Whether it is the latest revision of a paused Deployment, or older than the latest. */
  private static boolean isEarlier(Value deployment, Value replicaSet, List<Value> others) {
    long latest = revision(deployment);
    List<Value> successors = others.stream().filter(each -> revision(each) >= latest).toList();
    return latest > 0
        && revision(replicaSet) > 0
        && created(replicaSet) >= created(deployment)
        && (!successors.isEmpty() || revision(replicaSet) >= latest)
        && successors.stream().allMatch(each -> created(replicaSet) < created(each));
  }

  /** After that, the controller wants no more Pods of an earlier revision. */
  private static boolean hasTakenOver(Value deployment, Value replicaSet) {
    return isCurrent(deployment, replicaSet)
        && count(replicaSet.at("status").at("availableReplicas"))
            >= count(deployment.at("spec").at("replicas"));
  }

  private static boolean isCurrent(Value deployment, Value replicaSet) {
    return Templates.equal(template(deployment), template(replicaSet), List.of(HASH));
  }

  private static Value template(Value workload) {
    return workload.at("spec").at("template");
  }

  private static long revision(Value object) {
    Value text = object.at("metadata").at("annotations").at("deployment.kubernetes.io/revision");
    return Objects.requireNonNullElse(Longs.tryParse(text.text()), 0L);
  }

  private static long count(Value number) {
    return number instanceof IntValue whole ? whole.value() : 0;
  }
}
