package dev.fleetgate.gateway.audit.schedule;

import com.google.common.cache.CacheBuilder;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.ClusterFileError;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.policyset.ClusterLinker;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What an audit's results depend on, apart from the cluster's objects. A reload that changes none
 * of it, such as one that adds another cluster, outdates no audit.
 *
 * @param snapshotError empty unless the snapshot cannot be read, and its last good version is used
 */
public record AuditInputs(List<SetInputs> sets, Value labels, String snapshotError) {
  /** {@code digest} is empty for a set that cannot be used. */
  public record SetInputs(PolicySetScope scope, String digest) {}

  /** Clusters with the same sets share an index, so a large fleet is compared by identity. */
  private static final Map<PolicyIndex, List<SetInputs>> SETS =
      CacheBuilder.newBuilder().weakKeys().<PolicyIndex, List<SetInputs>>build().asMap();

  public static AuditInputs of(ClusterContext cluster, Fleet fleet) {
    ClusterConfig config = cluster.policies().config();
    String snapshotError =
        fleet.problems().of(cluster.name()).stream()
            .filter(
                error ->
                    config.isSnapshot()
                        && error.lastGoodInUse()
                        && error.part() == ClusterFileError.Part.SOURCE)
            .map(
                error ->
                    "the snapshot can no longer be read: "
                        + error.problem().location()
                        + ": "
                        + error.problem().message())
            .findFirst()
            .orElse("");
    return new AuditInputs(
        SETS.computeIfAbsent(cluster.policies().engine().policies(), unused -> setsOf(cluster)),
        config.labels(),
        snapshotError);
  }

  private static List<SetInputs> setsOf(ClusterContext cluster) {
    ClusterLinker linker = cluster.compiled().linker();
    List<SetInputs> sets = new ArrayList<>();
    for (String name : cluster.policies().policySets()) {
      SetVersion version =
          cluster.policies().unavailableSets().containsKey(name) ? null : linker.versionOf(name);
      sets.add(
          new SetInputs(linker.scopeOf(name), version == null ? "" : version.bundle().digest()));
    }
    return List.copyOf(sets);
  }

  /** Why an audit of these inputs does not hold for the present ones. Empty if it does. */
  public String outdatedBy(AuditInputs present) {
    if (!snapshotError.equals(present.snapshotError)) {
      return present.snapshotError.isEmpty()
          ? "the snapshot can be read again"
          : present.snapshotError;
    }
    return equals(present) ? "" : "the cluster's policies have changed";
  }
}
