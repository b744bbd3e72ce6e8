package dev.fleetgate.gateway.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.fleetgate.gateway.facts.Watches;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig.ClusterPolicies;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.spi.policy.Read;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The version of each policy set that one cluster runs. A set keeps its earlier version there while
 * the caches for its change are first listed, since a large list is unavailable without its cache.
 *
 * @param compiled names the revisions that decide
 * @param pending the sets whose latest version is not active yet, each with the end of its wait
 */
record ActiveVersions(
    CompiledConfig compiled,
    ClusterPolicies policies,
    Map<String, Long> pending,
    Set<Read> awaited) {
  /** Longer than an informer's first attempt may take. */
  static final Duration MAX_WAIT = Duration.ofMinutes(3);

  private record SetRead(String set, Read read) {}

  /** By identity, as clusters share an index. */
  private static final LoadingCache<PolicyIndex, Set<SetRead>> ENFORCED_LISTS =
      CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(ActiveVersions::enforcedLists));

  /** With the latest version of every set. */
  ActiveVersions(CompiledConfig compiled, ClusterPolicies policies) {
    this(compiled, policies, Map.of(), Set.of());
  }

  /** Lookups serve a named object, and only an enforced policy can fail a write. */
  private static Set<SetRead> enforcedLists(PolicyIndex index) {
    return index.all().stream()
        .filter(each -> each.scope().mode() == Mode.ENFORCE)
        .flatMap(
            each ->
                each.policy().requirements().reads().stream()
                    .filter(read -> read.name().isEmpty())
                    .flatMap(read -> read.confinedTo(each.scope().namespaces()).stream())
                    .map(read -> new SetRead(each.scope().set(), read)))
        .collect(toSet());
  }

  /** Whether {@link #towards} may now let another set's latest version in. */
  boolean canAdvance(Watches watches, long now) {
    return pending.values().stream().anyMatch(deadline -> now - deadline >= 0)
        || !awaited.stream().allMatch(watches::isListing);
  }

  /** As much of {@code latest} as can be served now. The watches must already follow it. */
  ActiveVersions towards(ActiveVersions latest, Watches watches, long now) {
    Set<SetRead> unserved = unservedIn(latest, watches);
    if (unserved.isEmpty()) {
      return latest;
    }
    Set<String> changed =
        latest.policies.policySets().stream()
            .filter(set -> !latest.policies.unavailableSets().containsKey(set))
            .filter(set -> mayWait(set, latest))
            .filter(set -> !pending.containsKey(set) || now - pending.get(set) < 0)
            .collect(toCollection(TreeSet::new));
    Set<String> tenants = Sets.filter(changed, latest::isTenant);
    Set<String> kept =
        unserved.stream().map(SetRead::set).filter(tenants::contains).collect(toSet());
    if (!ofFleet(unserved).isEmpty()) {
      kept.addAll(fleetSetsToKeep(Sets.difference(changed, tenants), latest, watches));
    }
    // A tenant runs whichever of its versions links with the fleet's templates.
    for (String set : keeping(kept, latest).orElse(latest).policies.unavailableSets().keySet()) {
      if (tenants.contains(set) && !kept.remove(set)) {
        kept.add(set);
      }
    }
    ActiveVersions next = keeping(kept, latest).orElse(latest);
    return next.equals(latest)
        ? latest
        : new ActiveVersions(
            next.compiled,
            next.policies,
            Maps.toMap(kept, set -> pending.getOrDefault(set, now + MAX_WAIT.toNanos())),
            unserved.stream().map(SetRead::read).collect(toSet()));
  }

  /** A constraint's template may be in another set, so only linking shows whose change waits. */
  private Set<String> fleetSetsToKeep(Set<String> changed, ActiveVersions latest, Watches watches) {
    Set<String> kept = new TreeSet<>(changed);
    // Those of a change that may not wait, which must not hold up the others.
    Set<SetRead> anyway =
        keeping(kept, latest).map(least -> unservedIn(least, watches)).orElse(Set.of());
    for (int before = Integer.MAX_VALUE; kept.size() < before; ) {
      before = kept.size();
      for (String set : List.copyOf(kept)) {
        if (keeping(Sets.difference(kept, Set.of(set)), latest)
            .filter(trial -> anyway.containsAll(ofFleet(unservedIn(trial, watches))))
            .isPresent()) {
          kept.remove(set);
        }
      }
    }
    return kept;
  }

  private static Set<SetRead> ofFleet(Set<SetRead> reads) {
    return Sets.filter(reads, each -> each.read.tenant().isEmpty());
  }

  /** What the active version reads too is no reason to wait, as it is no better served. */
  private Set<SetRead> unservedIn(ActiveVersions next, Watches watches) {
    return Sets.difference(next.lists(), lists()).stream()
        .filter(each -> watches.isListing(each.read))
        .collect(toSet());
  }

  private Set<SetRead> lists() {
    return ENFORCED_LISTS.getUnchecked(policies.engine().policies());
  }

  /** Whether the set has changed, and the cluster can safely go on as it was. */
  private boolean mayWait(String set, ActiveVersions latest) {
    boolean tenant = latest.isTenant(set);
    if (!policies.policySets().contains(set)) {
      // If it takes another set's place, the cluster must not be left with neither.
      return policies.policySets().stream()
          .noneMatch(old -> !latest.policies.policySets().contains(old) && isTenant(old) == tenant);
    }
    return !policies.unavailableSets().containsKey(set)
        && isTenant(set) == tenant
        && scopeOf(set).mode() == latest.scopeOf(set).mode()
        && !requireNonNull(compiled.linker().versionOf(set))
            .isSameAs(latest.compiled.linker().versionOf(set));
  }

  private boolean isTenant(String set) {
    return !scopeOf(set).namespaces().isEmpty();
  }

  private PolicySetScope scopeOf(String set) {
    return compiled.linker().scopeOf(set);
  }

  /** {@code latest}, with these sets as they are now. Empty if the fleet's sets then do not fit. */
  private Optional<ActiveVersions> keeping(Set<String> sets, ActiveVersions latest) {
    if (sets.isEmpty()) {
      return Optional.of(latest);
    }
    Set<String> added = new HashSet<>(sets);
    policies.policySets().forEach(added::remove);
    CompiledConfig mixed =
        latest.compiled.withLinker(
            latest.compiled.linker().withEarlier(compiled.linker(), sets, added));
    return mixed
        .linker()
        .clusterPolicies(latest.policies.config(), new Problems())
        // A trial compares with the latest versions, so it waits for them.
        .map(linked -> latest.policies.hasRollout() ? linked.staged(List.of()) : linked)
        .map(linked -> new ActiveVersions(mixed, linked));
  }
}
