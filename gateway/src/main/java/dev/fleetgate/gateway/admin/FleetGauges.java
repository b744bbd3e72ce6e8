package dev.fleetgate.gateway.admin;

import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.policyset.GitStatus;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.gateway.telemetry.metrics.Metrics.Rows;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.support.MemoryBudget;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** The fleet's state as metrics. */
record FleetGauges(Metrics metrics, Supplier<Fleet> fleet) {
  void bind() {
    metrics.gauge(
        "config_valid",
        "0 while the files have errors and the last good state is in force",
        () -> fleet.get().errors().isEmpty() ? 1 : 0);
    metrics.gauge(
        "fleet_config_valid",
        "As config_valid, but errors in tenants' sets do not count",
        () -> fleet.get().isValidExceptTenants() ? 1 : 0);
    metrics.info(
        "config", "The policy revision in force", "revision", () -> fleet.get().revision());
    forEach(
        Fleet::policySets,
        "policy_set_state",
        "1 for the state that each policy set is in, and its revision in force",
        List.of("set", "state", "revision"),
        (set, rows) -> rows.add(1, set.name(), EnumNames.of(set.state()), set.revision()));
    forEach(
        Fleet::policySets,
        "policy_set_errors",
        "Errors that keep the files of a policy set from taking effect",
        List.of("set"),
        (set, rows) -> rows.add(set.errors().size(), set.name()));
    forEach(
        Fleet::sources,
        "cluster_source_up",
        "1 if the source of clusters can be listed",
        List.of("source"),
        (source, rows) -> rows.add(source.up() ? 1 : 0, source.title()));
    forEach(
        Fleet::sources,
        "cluster_source_clusters",
        "Clusters that the source gives",
        List.of("source"),
        (source, rows) -> rows.add(source.clusters(), source.title()));
    forEachCluster(
        "cluster_identity_mismatch",
        "1 if the kubeconfig leads to another cluster than the pinned one",
        List.of(Metrics.CLUSTER),
        (cluster, rows) ->
            rows.add(cluster.state().identityMismatch().isPresent() ? 1 : 0, cluster.name()));
    forEach(
        Fleet::removed,
        "removed_cluster",
        "1 for why a cluster that left the configuration is still served",
        List.of(Metrics.CLUSTER, "state"),
        (route, rows) -> rows.add(1, route.name(), EnumNames.of(route.history().reason())));
    forEachCluster(
        "agent_tunnels",
        "Agents of the cluster that are connected to this replica",
        List.of(Metrics.CLUSTER),
        (cluster, rows) ->
            cluster.state().tunnels().ifPresent(open -> rows.add(open.size(), cluster.name())));
    bindGit();
    bindCaches();
  }

  private void bindGit() {
    forEachGitSet(
        "policy_set_git_up",
        "1 if the last attempt to fetch the policy set's ref succeeded",
        git -> git.isUp() ? 1 : 0);
    forEachGitSet(
        "policy_set_git_age_seconds",
        "Time since the policy set's ref was last fetched",
        GitStatus::ageSeconds);
  }

  private void forEachGitSet(String name, String help, ToLongFunction<GitStatus> value) {
    forEach(
        Fleet::policySets,
        name,
        help,
        List.of("set"),
        (set, rows) -> {
          if (set.git() != null) {
            rows.add((double) value.applyAsLong(set.git().get()), set.name());
          }
        });
  }

  private void bindCaches() {
    forEachCluster(
        "cache_state",
        "1 for the state that each cache of the fleet's policies is in",
        List.of(Metrics.CLUSTER, "kind", "state"),
        (cluster, rows) -> {
          for (CacheStatus cache : cluster.state().watches().fleetCaches()) {
            rows.add(1, cluster.name(), cache.kind().toString(), EnumNames.of(cache.state()));
          }
        });
    forEachCluster(
        "tenant_cache_state",
        "1 for the state that each cache is in which only a tenant's set needs",
        List.of(Metrics.CLUSTER, "set", "kind", "state"),
        FleetGauges::addTenantCaches);
    forEachCache("cache_objects", "Objects in each cache", CacheStatus::objects);
    forEachCache(
        "cache_bytes", "Heap that each cache takes of the memory budget", CacheStatus::bytes);
    metrics.gauge(
        "memory_budget_bytes",
        "Heap that all clusters' caches and lookups may take",
        () -> MemoryBudget.ofHeap().limit());
    metrics.gauge(
        "memory_budget_used_bytes",
        "Heap that all clusters' caches and lookups take",
        () -> MemoryBudget.ofHeap().used());
  }

  private static void addTenantCaches(ClusterContext cluster, Rows rows) {
    cluster.forEachTenantCache(
        (set, cache) ->
            rows.add(1, cluster.name(), set, cache.kind().toString(), EnumNames.of(cache.state())));
  }

  private void forEachCache(String name, String help, ToLongFunction<CacheStatus> value) {
    forEachCluster(
        name,
        help,
        List.of(Metrics.CLUSTER, "kind"),
        (cluster, rows) -> {
          for (CacheStatus cache : cluster.state().caches()) {
            rows.add((double) value.applyAsLong(cache), cluster.name(), cache.kind().toString());
          }
        });
  }

  private void forEachCluster(
      String name, String help, List<String> labels, BiConsumer<ClusterContext, Rows> row) {
    forEach(current -> current.clusters().values(), name, help, labels, row);
  }

  private <T> void forEach(
      Function<Fleet, Collection<T>> items,
      String name,
      String help,
      List<String> labels,
      BiConsumer<T, Rows> row) {
    metrics.gauge(
        name,
        help,
        labels,
        rows -> items.apply(fleet.get()).forEach(item -> row.accept(item, rows)));
  }
}
