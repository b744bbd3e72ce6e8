package dev.fleetgate.policies.spi.exemption;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Follows one claim through the cluster's objects, and compares each with its owner. */
final class OwnerCheck {
  private static final int STEPS_PER_OBJECT = 50;

  private final OwnerClaims claims;
  private final Evaluation evaluation;
  private final Function<FactKey, @Nullable Value> facts;
  private boolean foundAny;

  private OwnerCheck(
      OwnerClaims claims, Evaluation evaluation, Function<FactKey, @Nullable Value> facts) {
    this.claims = claims;
    this.evaluation = evaluation;
    this.facts = facts;
  }

  /**
   * Controllers act within milliseconds, while a cache may still hold an owner's earlier template
   * or UID. So only the API server can refute a claim.
   */
  static boolean confirms(
      OwnerClaims.Claim claim,
      OwnerClaims claims,
      Evaluation evaluation,
      Function<FactKey, @Nullable Value> facts) {
    OwnerCheck cached = new OwnerCheck(claims, evaluation, facts);
    return cached.holds(claim)
        || (cached.foundAny
            && new OwnerCheck(claims, evaluation, key -> facts.apply(new FactKey.Uncached(key)))
                .holds(claim));
  }

  private boolean holds(OwnerClaims.Claim claim) {
    Value object = claims.object();
    if (claim.reference().isNull()) {
      return Templates.hasVolumeClaim(named(claim.kind().type(), claim.name()), object);
    }
    Value maker = ownerOf(object, claim.maker());
    // What a controller is creating comes from its owner's template.
    if (maker.isNull() || !(isCreation() || made(claim.maker(), maker, object))) {
      return false;
    }
    if (claim.isDirect()) {
      return true;
    }
    if (!OwnerClaims.controllerOf(maker).at("name").text().equals(claim.name())) {
      return false;
    }
    Value workload = ownerOf(maker, claim.kind());
    return !workload.isNull() && made(claim.kind(), workload, maker);
  }

  private boolean made(WorkloadKind kind, Value owner, Value object) {
    return switch (kind) {
      case DEPLOYMENT ->
          DeploymentRevisions.include(owner, object, isCreation(), () -> replicaSetsOf(owner));
      case CRON_JOB -> CronJobRuns.include(owner, object, isCreation());
      case REPLICA_SET, JOB, REPLICATION_CONTROLLER, DAEMON_SET, STATEFUL_SET ->
          evaluation.request().target().type().equals(WorkloadKind.REVISION)
              ? StoredObjects.name(object).startsWith(StoredObjects.name(owner) + "-")
              : madePod(kind, owner, object);
    };
  }

  private boolean madePod(WorkloadKind kind, Value owner, Value pod) {
    // A debug container is a user's work, but no reason to refuse a later label or finalizer.
    boolean debugged =
        claims.change() == ObjectChange.NONE
            && !pod.at("spec").at("ephemeralContainers").items().isEmpty();
    return !debugged
        && Templates.namesPod(kind, owner, pod)
        && (Templates.fits(owner.at("spec").at("template"), pod) || fitsRevision(kind, owner, pod));
  }

  /** A DaemonSet and a StatefulSet keep their earlier templates in ControllerRevisions. */
  private boolean fitsRevision(WorkloadKind kind, Value owner, Value pod) {
    String label = StoredObjects.labels(pod).at("controller-revision-hash").text();
    if (label.isEmpty() || !kind.ownedTypes().contains(WorkloadKind.REVISION)) {
      return false;
    }
    String prefix = kind == WorkloadKind.DAEMON_SET ? StoredObjects.name(owner) + "-" : "";
    Value revision = named(WorkloadKind.REVISION, prefix + label);
    return isControlledBy(owner, revision)
        && Templates.fits(revision.at("data").at("spec").at("template"), pod);
  }

  private List<Value> replicaSetsOf(Value deployment) {
    FactKey key =
        new FactKey.Selected(
            WorkloadKind.REPLICA_SET.type(),
            evaluation.request().namespace(),
            Templates.matchLabelsOf(deployment));
    return read(key).items().stream().filter(each -> isControlledBy(deployment, each)).toList();
  }

  /** JSON null unless the object's controller is of this kind, and exists with that UID. */
  private Value ownerOf(Value object, WorkloadKind kind) {
    Value reference = OwnerClaims.controllerOf(object);
    if (WorkloadKind.of(reference) != kind) {
      return NullValue.NULL;
    }
    Value owner = named(kind.type(), reference.at("name").text());
    return isControlledBy(owner, object) ? owner : NullValue.NULL;
  }

  private static boolean isControlledBy(Value owner, Value object) {
    String uid = owner.at("metadata").at("uid").text();
    return !uid.isEmpty() && uid.equals(OwnerClaims.controllerOf(object).at("uid").text());
  }

  private Value named(ObjectType type, String name) {
    return read(new FactKey.Named(type, evaluation.request().namespace(), name));
  }

  private Value read(FactKey key) {
    Value value = facts.apply(key);
    if (value == null) {
      return NullValue.NULL;
    }
    foundAny = true;
    evaluation.steps().take(STEPS_PER_OBJECT * (1L + value.items().size()));
    return value;
  }

  private boolean isCreation() {
    return claims.change() == ObjectChange.CREATION;
  }
}
