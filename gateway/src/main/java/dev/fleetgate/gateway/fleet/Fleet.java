package dev.fleetgate.gateway.fleet;

import com.google.common.collect.Maps;
import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.gateway.fleet.discovery.SourceStatus;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.SetStatus;
import dev.fleetgate.policies.model.source.Problem;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The contexts in force. It is replaced whole, so no request sees half a change.
 *
 * @param routes by every name that is answered, which includes earlier names and removed clusters
 * @param errors what is wrong with the files, if what is in force is older than they are
 * @param warnings of what is in force, such as a binding that names no policy
 */
public record Fleet(
    CompiledConfig compiled,
    Instant loadedAt,
    Map<String, ClusterContext> clusters,
    Map<String, AdmissionRoute> routes,
    List<SourceStatus> sources,
    List<SetStatus> policySets,
    List<Problem> errors,
    List<Problem> warnings,
    FleetProblems problems) {

  public String revision() {
    return compiled.revision();
  }

  /** A view of the clusters that are no snapshots. */
  public Map<String, ClusterContext> liveClusters() {
    return Maps.filterValues(clusters, cluster -> !cluster.policies().config().isSnapshot());
  }

  /** The clusters that left the configuration, and are served because they may still call. */
  public List<AdmissionRoute> removed() {
    return routes.values().stream()
        .filter(route -> route.isRemoved() && route.name().equals(route.cluster().name()))
        .toList();
  }

  /** Whether any route accepts a client certificate. */
  public boolean needsClientCertificates() {
    return routes.values().stream().anyMatch(AdmissionRoute::needsCertificates);
  }

  public AuditSettings audit() {
    return compiled.audit();
  }

  /** False while a source has yet to say which clusters it has. */
  public boolean isComplete() {
    return sources.stream().allMatch(SourceStatus::known);
  }

  /** False while a cluster is left out, as its policies are unknown or do not fit together. */
  public boolean servesAll() {
    return compiled.clusters().stream()
        .allMatch(cluster -> clusters.containsKey(cluster.config().name()));
  }

  public boolean isValidExceptTenants() {
    Set<Problem> others = new HashSet<>(errors);
    policySets.forEach(set -> set.errors().forEach(others::remove));
    return others.isEmpty()
        && policySets.stream().allMatch(set -> set.tenant() || set.errors().isEmpty());
  }

  public Fleet withRoutes(Map<String, AdmissionRoute> others) {
    return new Fleet(
        compiled, loadedAt, clusters, others, sources, policySets, errors, warnings, problems);
  }

  Fleet withErrors(List<Problem> others) {
    return new Fleet(
        compiled, loadedAt, clusters, routes, sources, policySets, others, warnings, problems);
  }
}
