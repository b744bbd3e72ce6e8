package dev.fleetgate.policies.spi.exemption;

import static dev.fleetgate.policies.spi.exemption.ObjectAges.created;

import com.google.common.base.Splitter;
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
    return !(toCreatePod && others.stream().anyMatch(each -> hasTakenOver(deployment, each)))
        && isEarlier(deployment, replicaSet, toCreatePod, others);
  }

  /** Whether it was the Deployment's revision before the template changed. */
  private static boolean isEarlier(
      Value deployment, Value replicaSet, boolean toCreatePod, List<Value> others) {
    long latest = revision(deployment);
    long own = revision(replicaSet);
    List<Value> successors =
        others.stream().filter(each -> revision(each) >= Math.min(own, latest)).toList();
    // Only the latest revision of a paused Deployment has no successor.
    if (latest <= 0
        || own <= 0
        || created(replicaSet) < created(deployment)
        || (own < latest && successors.isEmpty())) {
      return false;
    }
    List<Value> older =
        successors.stream().filter(each -> created(each) <= created(replicaSet)).toList();
    if (older.isEmpty()) {
      return true;
    }
    // A user's ReplicaSet that takes the next revision makes the controller renumber its own, just
    // as in a rollback. So such a ReplicaSet may start nothing but the Deployment's own images.
    return older.stream().allMatch(each -> cameBackAfter(replicaSet, each))
        && (!toCreatePod
            || Templates.equalButForImageVersions(template(deployment), template(replicaSet)));
  }

  /** Whether the older one's revisions leave room for the other's, as they do after a rollback. */
  private static boolean cameBackAfter(Value replicaSet, Value older) {
    long own = revision(replicaSet);
    List<Long> history =
        Splitter.on(',')
            .splitToStream(annotation(older, "revision-history"))
            .map(Longs::tryParse)
            .filter(Objects::nonNull)
            .toList();
    // Of two from the same second, either may have been first.
    return revision(older) > own
        && !history.contains(own)
        && (created(older) == created(replicaSet) || history.stream().anyMatch(each -> each < own));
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
    return Objects.requireNonNullElse(Longs.tryParse(annotation(object, "revision")), 0L);
  }

  private static String annotation(Value object, String name) {
    return object.at("metadata").at("annotations").at("deployment.kubernetes.io/" + name).text();
  }

  private static long count(Value number) {
    return number instanceof IntValue whole ? whole.value() : 0;
  }
}
