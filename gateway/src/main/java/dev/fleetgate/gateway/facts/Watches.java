package dev.fleetgate.gateway.facts;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.Selection;
import dev.fleetgate.registry.WatchScope;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps a cluster's watches in step with a {@link WatchPlan} and with its namespaces. */
public final class Watches {
  private final Cluster<Value> cluster;
  private WatchPlan plan = new WatchPlan(List.of());
  private Set<Read> declared = Set.of();

  /** The lists whose kinds lookups have found, and those kinds. */
  private Set<Read> discovered = Set.of();

  private Map<ApiResource, String> kinds = Map.of();
  private List<String> namespaces = List.of();
  private Set<WatchScope> planned = Set.of();

  /** The watches of earlier plans that are still kept, oldest first. */
  private final Set<WatchScope> earlier = new LinkedHashSet<>();

  /** By the tenants' namespaces. It has no watch that the fleet's policies need. */
  private volatile Map<List<NameGlob>, Set<WatchScope>> ofTenants = Map.of();

  Watches(Cluster<Value> cluster) {
    this.cluster = cluster;
  }

  /** Keeps caches for Namespaces and for just what is read. */
  public synchronized void follow(Set<Read> reads) {
    prepare(reads);
    keepEarlierFor(Set.of());
  }

  /** As {@link #follow}, but it stops no watch before {@link #keepEarlierFor} is called. */
  public synchronized void prepare(Set<Read> reads) {
    earlier.addAll(planned);
    declared = Set.copyOf(reads);
    plan = new WatchPlan(Sets.union(declared, discovered));
    readNamespaces();
    apply();
  }

  /** Of the watches that the plan no longer has, keeps just those that serve these reads. */
  public synchronized void keepEarlierFor(Set<Read> reads) {
    Set<WatchScope> needed =
        reads.stream()
            .flatMap(read -> WatchPlan.neededBy(read, namespaces))
            .flatMap(scope -> earlier.stream().filter(old -> old.covers(scope)).limit(1))
            .collect(Collectors.toSet());
    if (earlier.retainAll(needed)) {
      apply();
    }
  }

  /** Whether a cache that the read needs has yet to sync or fail for the first time. */
  public synchronized boolean isListing(Read read) {
    return WatchPlan.neededBy(read, namespaces).anyMatch(cluster::isListing);
  }

  /** Starts and stops tenants' caches as namespaces change. False if no tenant reads anything. */
  public synchronized boolean followNamespaces() {
    if (readNamespaces()) {
      apply();
    }
    return !plan.tenants().isEmpty();
  }

  /** Caches each resource that these policies list, from the time that a lookup finds its kind. */
  public synchronized void followResources(PolicyIndex policies) {
    Map<ApiResource, String> known = new HashMap<>();
    Set<Read> lists =
        policies.readsByResource(
            resource -> Optional.ofNullable(known.computeIfAbsent(resource, this::kindOf)));
    kinds = known;
    if (!lists.equals(discovered)) {
      discovered = lists;
      plan = new WatchPlan(Sets.union(declared, discovered));
      readNamespaces();
      apply();
    }
  }

  /** Discovery forgets a kind that nothing has asked for lately, which must not end its watch. */
  private @Nullable String kindOf(ApiResource resource) {
    ResourceEndpoint served = cluster.cachedKind(resource.apiVersion(), resource.resource());
    return served == null ? kinds.get(resource) : served.kind().kind();
  }

  private void apply() {
    planned = plan.scopes(namespaces);
    earlier.removeAll(planned);
    Set<WatchScope> scopes = new LinkedHashSet<>(Sets.union(planned, earlier));
    ofTenants = Maps.toMap(plan.tenants(), tenant -> ownedBy(tenant, scopes));
    cluster.watch(scopes);
  }

  private Set<WatchScope> ownedBy(List<NameGlob> tenant, Set<WatchScope> scopes) {
    return scopes.stream()
        .filter(scope -> NameGlob.anyMatches(tenant, scope.namespace()))
        .filter(scope -> !plan.ofFleet().contains(scope))
        .filter(
            scope ->
                earlier.contains(scope)
                    ? scope.onlyForTenants()
                    : plan.ofTenant(tenant, scope.namespace()).contains(scope))
        .collect(Collectors.toSet());
  }

  public List<CacheStatus> fleetCaches() {
    Collection<Set<WatchScope>> others = ofTenants.values();
    return cluster.caches(scope -> others.stream().noneMatch(own -> own.contains(scope)));
  }

  /** The caches that are kept only for the tenant with these namespaces. */
  public List<CacheStatus> tenantCaches(List<NameGlob> tenant) {
    Set<WatchScope> own = ofTenants.get(tenant);
    return own == null ? List.of() : cluster.caches(own::contains);
  }

  /** True if they have changed. While their cache is unusable, the last known ones are kept. */
  private boolean readNamespaces() {
    Selection<Value> all = new Selection<>(GroupVersionKind.NAMESPACE, "", "", object -> true);
    List<Value> cached = plan.tenants().isEmpty() ? null : cluster.cachedObjects(all);
    if (cached == null) {
      return false;
    }
    List<String> before = namespaces;
    namespaces =
        cached.stream()
            .filter(namespace -> !StoredObjects.isBeingDeleted(namespace))
            .map(StoredObjects::name)
            .toList();
    return !namespaces.equals(before);
  }
}
