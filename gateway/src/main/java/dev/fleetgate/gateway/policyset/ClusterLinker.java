package dev.fleetgate.gateway.policyset;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.cache.CacheBuilder;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig.ClusterPolicies;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.load.LinkedSet;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.Linker.ScopedSet;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each cluster the policies of the sets that select it, in one version each. A tenant's set
 * that has no version, or does not link in a cluster, is unavailable there. Safe on any thread.
 */
public final class ClusterLinker {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterLinker.class);

  /** Bounds the cache, as whoever can write labels in a hub can create new combinations. */
  private static final int MAX_COMBINATIONS = 10_000;

  /**
   * One set in one combination.
   *
   * @param linked null after an internal error, or while a tenant's set is still being linked
   * @param audit null unless it was linked together with {@code linked}
   */
  private record Link(
      PolicySetConfig set,
      @Nullable LinkedSet linked,
      @Nullable LinkedSet audit,
      List<Problem> problems) {
    static Link failed(PolicySetConfig set, String why) {
      return new Link(
          set, null, null, List.of(new Problem(Problem.Severity.ERROR, set.location(), why)));
    }

    List<Problem> errors() {
      return problems.stream().filter(Problem::isError).toList();
    }
  }

  /**
   * @param errors those of the fleet's sets, with which the policies must not be run
   */
  private record Combination(
      List<Link> links,
      List<Problem> errors,
      Map<String, List<Problem>> unavailable,
      Supplier<SetCache.Index> admission,
      Supplier<SetCache.Index> audit) {}

  private final Map<String, PolicySetConfig> sets = new LinkedHashMap<>();
  private final Map<String, SetVersion> versions;
  private final SetCache cache;
  private final @Nullable TenantLinker tenants;
  private final boolean fleetCompiles;
  private final Map<List<String>, Combination> combinations = new HashMap<>();

  /** The results of {@link #withEarlier}, by their sets' revisions, while a cluster runs them. */
  private final Map<Map<String, String>, ClusterLinker> variants =
      CacheBuilder.newBuilder().weakValues().<Map<String, String>, ClusterLinker>build().asMap();

  /** Shared with the variants, as only a reload asks again for a link that was late. */
  private final AtomicBoolean provisional;

  /**
   * Without {@code tenants}, it links every set on the caller's thread, however long that takes.
   */
  ClusterLinker(
      List<PolicySetConfig> sets,
      Map<String, SetVersion> versions,
      SetCache cache,
      @Nullable TenantLinker tenants) {
    this(sets, versions, cache, tenants, new AtomicBoolean());
  }

  private ClusterLinker(
      List<PolicySetConfig> sets,
      Map<String, SetVersion> versions,
      SetCache cache,
      @Nullable TenantLinker tenants,
      AtomicBoolean provisional) {
    this.provisional = provisional;
    this.tenants = tenants;
    sets.forEach(set -> this.sets.put(set.name(), set));
    this.versions = Map.copyOf(versions);
    this.cache = cache;
    this.fleetCompiles = sets.stream().allMatch(set -> isTenant(set) || compiles(set));
  }

  static boolean isTenant(PolicySetConfig set) {
    return !set.scope().namespaces().isEmpty();
  }

  private boolean compiles(PolicySetConfig set) {
    SetVersion version = versions.get(set.name());
    return version == null || version.isUsable();
  }

  /** Null for a tenant's set that never loaded. */
  public @Nullable SetVersion versionOf(String set) {
    return versions.get(set);
  }

  public PolicySetScope scopeOf(String set) {
    return requireNonNull(sets.get(set)).scope();
  }

  /**
   * With the {@code kept} sets in the versions of {@code earlier}, or left out if {@code added}.
   */
  public ClusterLinker withEarlier(ClusterLinker earlier, Set<String> kept, Set<String> added) {
    Map<String, SetVersion> mixed = new HashMap<>(versions);
    Map<String, String> key = new HashMap<>();
    for (String set : kept) {
      SetVersion version = added.contains(set) ? null : earlier.versionOf(set);
      mixed.compute(set, (name, latest) -> version);
      key.put(set, version == null ? "" : version.bundle().digest() + version.bundle().commit());
    }
    List<PolicySetConfig> rest =
        sets.values().stream().filter(set -> !added.contains(set.name())).toList();
    return variants.computeIfAbsent(
        key, unused -> new ClusterLinker(rest, mixed, cache, tenants, provisional));
  }

  /** With these versions of some sets. The same linker if it has them already. */
  public ClusterLinker withVersions(Map<String, SetVersion> others) {
    Map<String, SetVersion> mixed = new HashMap<>(versions);
    Map<String, String> key = new HashMap<>();
    others.forEach(
        (set, version) -> {
          if (!version.isSameAs(mixed.put(set, version))) {
            key.put(set, version.bundle().digest() + version.bundle().commit());
          }
        });
    return key.isEmpty()
        ? this
        : variants.computeIfAbsent(
            key,
            unused ->
                new ClusterLinker(
                    List.copyOf(sets.values()),
                    mixed,
                    cache,
                    tenants == null ? null : tenants.forRevisions(key),
                    provisional));
  }

  SetCache.Index indexOf(List<String> names, LinkContext.Purpose purpose) {
    Combination combination = combination(names);
    return (purpose == LinkContext.Purpose.AUDIT ? combination.audit : combination.admission).get();
  }

  /** Whether it continued without a tenant's link that was late. */
  boolean isProvisional() {
    return provisional.get();
  }

  SetCache cache() {
    return cache;
  }

  /** The names of the sets that select a cluster with these labels. */
  public List<String> setsOf(Value labels) {
    return sets.values().stream()
        .filter(set -> set.clusterSelector().matches(labels))
        .map(PolicySetConfig::name)
        .toList();
  }

  /** The errors of each set that has some, in the configuration's clusters and in these. */
  Map<String, List<Problem>> errorsBySet(Config config, List<ClusterConfig> found) {
    Map<String, Problems> bySet = new LinkedHashMap<>();
    BiConsumer<Link, List<Problem>> report =
        (link, errors) -> {
          if (!errors.isEmpty()) {
            bySet.computeIfAbsent(link.set.name(), unused -> new Problems()).addAll(errors);
          }
        };
    for (Combination combination : combinationsOf(config)) {
      combination.links.forEach(link -> report.accept(link, link.errors()));
    }
    for (ClusterConfig cluster : found) {
      for (Link link : combination(setsOf(cluster.labels())).links) {
        report.accept(link, isTenant(link.set) ? link.errors() : in(cluster.name(), link.errors()));
      }
    }
    if (!config.clusterSources().isEmpty()) {
      // A cluster that is yet to be found may get any of the sets. An error that shows both with
      // all the others and with none of them is one for every cluster.
      for (Link link : everySet().links) {
        List<Problem> certain = new ArrayList<>(link.errors());
        if (!certain.isEmpty()) {
          certain.retainAll(
              Set.copyOf(combination(List.of(link.set.name())).links.get(0).problems));
        }
        report.accept(link, certain);
      }
    }
    Map<String, List<Problem>> errors = new LinkedHashMap<>();
    bySet.forEach((name, problems) -> errors.put(name, problems.errors()));
    return errors;
  }

  /** Adds the warnings of linking, and unless there are errors, those of what is not used. */
  void warn(Config config, Problems problems) {
    List<Combination> all = new ArrayList<>(combinationsOf(config));
    if (!config.clusterSources().isEmpty()) {
      all.add(everySet());
    }
    Linker linker = new Linker(LinkContext.Purpose.ADMISSION, problems);
    for (Combination combination : all) {
      for (Link link : combination.links) {
        problems.addAll(link.problems.stream().filter(problem -> !problem.isError()).toList());
      }
      linker.noteUsed(
          combination.links.stream().flatMap(link -> Stream.ofNullable(link.linked)).toList());
    }
    linker.warnOfUnused(Instant.now());
  }

  private List<Combination> combinationsOf(Config config) {
    return config.clusters().stream()
        .map(cluster -> setsOf(cluster.labels()))
        .distinct()
        .map(this::combination)
        .toList();
  }

  private Combination everySet() {
    return combination(List.copyOf(sets.keySet()));
  }

  /** For a cluster of the file, whose errors {@link #errorsBySet} reports. */
  ClusterPolicies clusterPolicies(ClusterConfig cluster) {
    return clusterPolicies(cluster, setsOf(cluster.labels()));
  }

  /** For a cluster that is found later. Empty after reporting why its sets do not fit together. */
  public Optional<ClusterPolicies> clusterPolicies(ClusterConfig cluster, Problems problems) {
    return fits(cluster.name(), cluster.labels(), problems)
        ? Optional.of(clusterPolicies(cluster))
        : Optional.empty();
  }

  public ClusterPolicies withoutPolicies(ClusterConfig cluster) {
    return clusterPolicies(cluster, List.of());
  }

  /** For a cluster with these labels. Empty after reporting why its sets do not fit together. */
  public Optional<PolicyIndex> policiesOf(String cluster, Value labels, Problems problems) {
    return fits(cluster, labels, problems)
        ? Optional.of(combination(setsOf(labels)).admission.get().policies())
        : Optional.empty();
  }

  /** False after reporting why the fleet's sets for these labels do not fit together. */
  public boolean fits(String cluster, Value labels, Problems problems) {
    List<Problem> errors = combination(setsOf(labels)).errors;
    problems.addAll(in(cluster, errors));
    return errors.isEmpty();
  }

  private static List<Problem> in(String cluster, List<Problem> errors) {
    String prefix = "for cluster \"" + cluster + "\": ";
    return errors.stream()
        .map(error -> new Problem(error.severity(), error.location(), prefix + error.message()))
        .toList();
  }

  private ClusterPolicies clusterPolicies(ClusterConfig cluster, List<String> names) {
    Combination combination = combination(names);
    Engine engine =
        new Engine(
            cluster.name(),
            cluster.labels(),
            combination.admission.get().policies(),
            cluster.ignoreUnavailable(),
            cluster.observe());
    return new ClusterPolicies(
        cluster,
        names,
        combination.unavailable,
        engine,
        () -> combination.audit.get().policies(),
        false,
        List.of());
  }

  private synchronized Combination combination(List<String> names) {
    if (combinations.size() > MAX_COMBINATIONS) {
      combinations.clear();
    }
    return combinations.computeIfAbsent(names, this::combine);
  }

  private Combination combine(List<String> names) {
    List<ScopedSet> uses = usesOf(names, Set.of());
    List<Link> links = uses.stream().map(use -> link(use, uses)).toList();
    List<Problem> errors = new ArrayList<>();
    Map<String, List<Problem>> unavailable = new LinkedHashMap<>();
    for (Link link : links) {
      if (!isTenant(link.set)) {
        errors.addAll(link.errors());
      } else if (!versions.containsKey(link.set.name()) || !link.errors().isEmpty()) {
        unavailable.put(link.set.name(), link.errors());
      }
    }
    List<ScopedSet> usable = usesOf(names, unavailable.keySet());
    // An audit's problems are those that linking for admission reports.
    return new Combination(
        links,
        errors,
        Collections.unmodifiableMap(unavailable),
        Suppliers.memoize(() -> index(links, usable, LinkContext.Purpose.ADMISSION)),
        Suppliers.memoize(() -> index(links, usable, LinkContext.Purpose.AUDIT)));
  }

  private Link link(ScopedSet use, List<ScopedSet> uses) {
    PolicySetConfig set = requireNonNull(sets.get(use.scope().set()));
    boolean complete = fleetCompiles && compiles(set);
    try {
      if (tenants == null || !isTenant(set) || !versions.containsKey(set.name())) {
        LinkedSet linked = cache.link(use, uses, LinkContext.Purpose.ADMISSION);
        return new Link(set, linked, null, linked.problems(complete));
      }
      TenantLinker.Result result = tenants.link(use, uses);
      if (result.late()) {
        provisional.set(true);
      }
      TenantLinker.Linked both = result.linked();
      return both == null
          ? Link.failed(set, "is still being linked")
          : new Link(set, both.admission(), both.audit(), both.admission().problems(complete));
    } catch (RuntimeException | StackOverflowError fault) {
      // A fault caused by one set's files must not fail the reload of the others.
      LOG.error("internal error while linking policy set {}", set.name(), fault);
      return Link.failed(
          set, "cannot be linked: " + Throwables.getRootCause(fault).getClass().getName());
    }
  }

  private SetCache.Index index(
      List<Link> links, List<ScopedSet> uses, LinkContext.Purpose purpose) {
    List<LinkedSet> all = new ArrayList<>();
    for (Link link : links) {
      LinkedSet made = purpose == LinkContext.Purpose.AUDIT ? link.audit : link.linked;
      all.add(
          made != null && link.errors().isEmpty()
              ? made
              : cache.link(uses.get(all.size()), uses, purpose));
    }
    return cache.index(List.copyOf(all));
  }

  private List<ScopedSet> usesOf(List<String> names, Set<String> unavailable) {
    List<ScopedSet> uses = new ArrayList<>();
    for (String name : names) {
      SetVersion version = unavailable.contains(name) ? null : versions.get(name);
      uses.add(
          new ScopedSet(
              version == null ? cache.unavailable(name) : version.compiled().policies,
              scopeOf(name)));
    }
    return uses;
  }
}
