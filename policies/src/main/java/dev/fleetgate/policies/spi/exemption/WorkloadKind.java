package dev.fleetgate.policies.spi.exemption;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The built-in kinds from which kube-controller-manager makes other objects. */
public enum WorkloadKind {
  DEPLOYMENT("apps/v1", "Deployment", "deployment-controller"),
  REPLICA_SET("apps/v1", "ReplicaSet", "replicaset-controller"),
  DAEMON_SET("apps/v1", "DaemonSet", "daemon-set-controller"),
  STATEFUL_SET("apps/v1", "StatefulSet", "statefulset-controller"),
  CRON_JOB("batch/v1", "CronJob", "cronjob-controller"),
  JOB("batch/v1", "Job", "job-controller"),
  REPLICATION_CONTROLLER("v1", "ReplicationController", "replication-controller");

  public static final ObjectType POD = new ObjectType("v1", "Pod");
  public static final ObjectType VOLUME_CLAIM = new ObjectType("v1", "PersistentVolumeClaim");
  public static final ObjectType REVISION = new ObjectType("apps/v1", "ControllerRevision");

  static final String ACCOUNT_PREFIX = "system:serviceaccount:kube-system:";

  private static final List<WorkloadKind> ALL = List.of(values());

  @SuppressWarnings("ImmutableEnumChecker") // A record of two strings.
  private final ObjectType type;

  private final String user;

  WorkloadKind(String apiVersion, String kind, String account) {
    this.type = new ObjectType(apiVersion, kind);
    this.user = ACCOUNT_PREFIX + account;
  }

  public ObjectType type() {
    return type;
  }

  /** Its controller's user, under {@code --use-service-account-credentials}. */
  public String user() {
    return user;
  }

  /** The types to which its controller gives an owner reference to it. */
  public List<ObjectType> ownedTypes() {
    return switch (this) {
      case DEPLOYMENT -> List.of(REPLICA_SET.type);
      case CRON_JOB -> List.of(JOB.type);
      case DAEMON_SET, STATEFUL_SET -> List.of(POD, REVISION);
      case REPLICA_SET, JOB, REPLICATION_CONTROLLER -> List.of(POD);
    };
  }

  /** The kind whose controller makes this one, and names it after the parent. */
  public @Nullable WorkloadKind parent() {
    return this == REPLICA_SET ? DEPLOYMENT : this == JOB ? CRON_JOB : null;
  }

  /** The kind that an owner reference names; null if it is none of these. */
  static @Nullable WorkloadKind of(Value reference) {
    ObjectType named = ObjectType.of(reference);
    for (WorkloadKind kind : ALL) {
      if (kind.type.equals(named)) {
        return kind;
      }
    }
    return null;
  }
}
