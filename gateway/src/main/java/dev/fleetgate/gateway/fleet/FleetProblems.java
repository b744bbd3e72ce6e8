package dev.fleetgate.gateway.fleet;

import dev.fleetgate.policies.model.source.Problem;
import java.util.List;
import java.util.Map;

/**
 * What some of a fleet's errors and warnings mean for what is in force.
 *
 * @param configRefused the configuration file is not in force, and an earlier version of it is
 * @param ofClusters the errors in clusters' own files, by cluster
 * @param withoutEffect the warnings by which a reload said that something has no effect
 */
public record FleetProblems(
    boolean configRefused,
    Map<String, List<ClusterFileError>> ofClusters,
    List<Problem> withoutEffect) {
  public List<ClusterFileError> of(String cluster) {
    return ofClusters.getOrDefault(cluster, List.of());
  }
}
