package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.fleet.discovery.ClusterDiscovery;
import dev.fleetgate.gateway.fleet.discovery.SourceStatus;
import dev.fleetgate.gateway.policyset.ClusterLinker;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.ConfigSources;
import dev.fleetgate.gateway.policyset.LastGoodStore;
import dev.fleetgate.gateway.policyset.SetStatus;
import dev.fleetgate.gateway.policyset.StagedConfig;
import dev.fleetgate.gateway.security.auth.AgentTokenOwners;
import dev.fleetgate.gateway.security.tls.RegisteredHosts;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.RepeatedWarnings;
import dev.fleetgate.policies.model.value.EnumNames;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the fleet in step with its files, and on the last good state while they are bad. {@link
 * #get} is safe on any thread; the rest blocks, and is for one thread at a time.
 */
public final class FleetReconciler implements Supplier<Fleet>, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FleetReconciler.class);

  /** A larger fleet's files are checked in rotation, so that a poll's cost is bounded. */
  static final int CLUSTERS_PER_LOOK = 200;

  private final Path configFile;
  private final ServerSettings settings;
  private final ClusterContextManager contexts;
  private final RouteReconciler routes;
  private final Metrics metrics;
  private final ClusterDiscovery discovery;
  private final LastGoodWriter lastGood;
  private final ConfigReloader reloader;
  private final UnusedPolicyTracker unused;
  private final VersionPlacer placer;
  private final boolean firstStart;
  private ClusterDiscovery.Found found = ClusterDiscovery.Found.NOTHING;
  private volatile boolean listed;
  private volatile RegisteredHosts hosts;
  private volatile boolean routesKnown;
  private CompiledConfig compiled;
  private Instant loadedAt = Instant.now();
  private Map<String, ClusterFiles> clusters;
  private long polls;
  private @Nullable ConfigSources stored;
  private List<Problem> warnings = List.of();
  private volatile Fleet fleet;

  /** The clock times how long routes and earlier versions of sets are kept. */
  public FleetReconciler(
      StartupState first,
      SharedResources shared,
      Metrics metrics,
      StagedVersions rollouts,
      LongSupplier nanoTime) {
    this.placer = new VersionPlacer(rollouts, first.storedVersions());
    this.routes = new RouteReconciler(first.settings().stateDir(), first.routes(), nanoTime);
    this.configFile = first.configFile();
    this.settings = first.settings();
    this.contexts = new ClusterContextManager(shared, settings.stateDir(), nanoTime);
    this.discovery = shared.newDiscovery();
    this.lastGood = new LastGoodWriter(settings.stateDir(), metrics, Threads.pool("last-good", 1));
    this.metrics = metrics;
    this.compiled = first.reloader().compiled();
    this.clusters = first.clusters();
    this.reloader = first.reloader();
    this.firstStart = !new LastGoodStore(settings.stateDir()).exists();
    accept();
    logWarnings();
    this.unused = new UnusedPolicyTracker(warnings);
    discover();
    this.fleet = assemble();
    this.hosts = routes.hosts();
    this.routesKnown = routes.isSettled();
    this.listed = canServe();
    logNew(List.of());
  }

  @Override
  public Fleet get() {
    return fleet;
  }

  public Future<?> synced() {
    return Future.join(contexts.synced(), discovery.settled());
  }

  /** True once each source with {@code waitAtStart} is known, and its clusters are served. */
  public boolean hasClusters() {
    return listed;
  }

  /** A new replica that lacks the files of all its clusters must not replace one that works. */
  private boolean canServe() {
    boolean lacksAllFiles =
        firstStart
            && compiled.config().clusterSources().isEmpty()
            && !clusters.isEmpty()
            && clusters.values().stream().noneMatch(ClusterFiles::isComplete);
    return !lacksAllFiles
        && placer.placedAll()
        && found.sources().stream().noneMatch(SourceStatus::awaited);
  }

  /** True once each live cluster's registration has been asked for, or is remembered. */
  public boolean knowsRoutes() {
    return routesKnown;
  }

  public RegisteredHosts registeredHosts() {
    return hosts;
  }

  /**
   * Looks at the files once, and takes any change that has settled. It reports its own failures.
   */
  public void poll() {
    List<Problem> before = fleet.errors();
    try {
      boolean filesChanged = followClusterFiles();
      boolean saved = lastGood.retry();
      boolean settled = routes.isSettled();
      boolean routesChanged = routes.poll(contexts::uidOf);
      if (discover()
          || filesChanged
          || saved
          || routesChanged
          || contexts.canAdvance()
          || placer.isOutdated(compiled)) {
        fleet = assemble();
      }
      contexts.syncPins();
      hosts = routes.hosts();
      routesKnown = routesKnown || settled;
      listed = listed || canServe();
      if (reloader.poll(clusters, this::servedWith)) {
        reload();
      }
    } catch (RuntimeException | Error fault) {
      String message = "cannot be reloaded: " + fault.getClass().getName();
      List<Problem> failed =
          List.of(new Problem(Problem.Severity.ERROR, Location.of(configFile), message));
      if (!failed.equals(before)) {
        LOG.error("internal error while reloading", fault);
      }
      fleet = fleet.withErrors(failed);
    }
    logNew(before);
  }

  private boolean discover() {
    ClusterDiscovery.Found before = found;
    found = discovery.poll(compiled.config());
    if (found.equals(before)) {
      return false;
    }
    DiscoveryLog.changes(before, found);
    return true;
  }

  private boolean followClusterFiles() {
    boolean changed = false;
    int groups = 1 + (clusters.size() - 1) / CLUSTERS_PER_LOOK;
    long position = polls++;
    for (Map.Entry<String, ClusterFiles> entry : clusters.entrySet()) {
      if (position++ % groups != 0 && !entry.getValue().changePending()) {
        continue;
      }
      ClusterFiles refreshed = entry.getValue().refreshed();
      if (!refreshed.equals(entry.setValue(refreshed))) {
        LOG.atInfo()
            .addKeyValue(LogKeys.CLUSTER, entry.getKey())
            .log("the token, kubeconfig or snapshot changed");
        changed = true;
      }
    }
    return changed;
  }

  /** Policies that would leave a cluster without an engine are refused like any broken ones. */
  private List<ClusterConfig> servedWith(ClusterLinker policies) {
    List<ClusterConfig> served =
        found.clusters().stream()
            .filter(each -> fleet.clusters().containsKey(each.name()))
            .toList();
    return withUsableLabels(policies, served, new Problems());
  }

  private void reload() {
    boolean taken = !reloader.compiled().equals(compiled);
    Set<Problem> before = Set.copyOf(fleet.errors());
    if (taken) {
      accept();
      discover();
    }
    logWarnings();
    fleet = assemble();
    // Errors that were there before are not those of a change that was taken.
    List<Problem> errors = errorsOfFiles(fleet.policySets()).toList();
    metrics.reloaded(taken ? before.containsAll(errors) : errors.isEmpty());
  }

  private Stream<Problem> errorsOfFiles(List<SetStatus> sets) {
    return Stream.concat(
        reloader.configErrors().stream(), sets.stream().flatMap(set -> set.errors().stream()));
  }

  private void logWarnings() {
    Set<Problem> known = Set.copyOf(warnings);
    warnings = reloader.warnings();
    RepeatedWarnings.grouped(warnings.stream().filter(each -> !known.contains(each)).toList())
        .forEach(each -> LOG.warn("{}", each));
  }

  private void accept() {
    CompiledConfig read = reloader.compiled();
    compiled = read;
    loadedAt = Instant.now();

    if (read.server().needsRestartFrom(settings)) {
      LOG.warn("changes to stateDir, admission, admin and replicas take effect at the next start");
    }
    LOG.atInfo().addKeyValue(LogKeys.REVISION, read.revision()).log("configuration loaded");
  }

  /** New labels that select sets which do not fit together must not take a cluster away. */
  private List<ClusterConfig> withUsableLabels(
      ClusterLinker policies, List<ClusterConfig> latest, Problems problems) {
    return latest.stream()
        .map(
            cluster -> {
              ClusterFiles running = clusters.get(cluster.name());
              boolean fits = policies.fits(cluster.name(), cluster.labels(), problems);
              return fits || running == null
                  ? cluster
                  : cluster.withLabels(running.config().labels());
            })
        .toList();
  }

  private Fleet assemble() {
    Problems ofFound = new Problems();
    CompiledConfig whole =
        compiled.withFound(withUsableLabels(compiled.linker(), found.clusters(), ofFound), ofFound);
    List<CompiledConfig.ClusterPolicies> members = new ArrayList<>(whole.clusters());
    members.addAll(
        routes.removed(
            whole,
            Stream.of(compiled.config().clusters(), found.clusters(), found.otherShards())
                .flatMap(List::stream)
                .toList(),
            found.sources().stream().allMatch(SourceStatus::known)));
    List<StagedConfig.Placed> placed = placer.place(compiled, members, ofFound);
    storeLastGood();
    clusters =
        ConfigCandidate.filesOf(
            members.stream().map(CompiledConfig.ClusterPolicies::config).toList(), clusters);
    AgentTokenOwners agentTokens = agentTokensOf(whole);
    Map<String, ClusterContext> all = contexts.update(compiled, placed, clusters, agentTokens);
    Map<String, ClusterContext> served = new LinkedHashMap<>(all);
    served.keySet().removeIf(name -> !routes.isServed(name));
    metrics.exemptionsInForce(
        placed.stream()
            .map(cluster -> cluster.policies().engine().policies())
            .distinct()
            .flatMap(index -> index.exemptions().stream()));
    Map<String, List<ClusterFileError>> fileErrors = fileErrorsOf(served.keySet(), agentTokens);
    Stream<Problem> ofClusters =
        fileErrors.values().stream().flatMap(List::stream).map(ClusterFileError::problem);
    Set<String> pending = new HashSet<>();
    served.values().forEach(cluster -> pending.addAll(cluster.pendingSets()));
    List<SetStatus> sets =
        reloader.statusOf(whole).stream()
            .map(placer::status)
            .map(set -> pending.contains(set.name()) ? set.pending() : set)
            .toList();
    List<Problem> errors =
        Stream.of(errorsOfFiles(sets), ofFound.errors().stream(), ofClusters)
            .flatMap(each -> each)
            .distinct()
            .toList();
    return new Fleet(
        whole,
        loadedAt,
        Collections.unmodifiableMap(served),
        routes.routes(all),
        found.sources(),
        sets,
        errors,
        Stream.concat(warnings.stream(), lastGood.warning().stream()).toList(),
        new FleetProblems(
            !reloader.configErrors().isEmpty(), fileErrors, unused.update(whole, warnings)));
  }

  private void storeLastGood() {
    ConfigSources sources = placer.toStore();
    if (!sources.equals(stored)) {
      stored = sources;
      lastGood.save(sources);
    }
  }

  private Map<String, List<ClusterFileError>> fileErrorsOf(
      Set<String> served, AgentTokenOwners agentTokens) {
    Map<String, List<ClusterFileError>> errors = new LinkedHashMap<>();
    clusters.forEach(
        (name, files) -> {
          List<ClusterFileError> own = files.errors(agentTokens);
          if (served.contains(name) && !own.isEmpty()) {
            errors.put(name, own);
          }
        });
    return errors;
  }

  /** Leaves out removed clusters, which must not take a token from their successors. */
  private AgentTokenOwners agentTokensOf(CompiledConfig whole) {
    AgentTokenOwners owners = new AgentTokenOwners();
    for (CompiledConfig.ClusterPolicies cluster : whole.clusters()) {
      ClusterFiles files = clusters.get(cluster.config().name());
      if (files != null && files.agent() != null) {
        files.agent().addTo(owners, cluster.config().name());
      }
    }
    return owners;
  }

  private void logNew(List<Problem> before) {
    if (!fleet.errors().isEmpty() && !fleet.errors().equals(before)) {
      fleet.errors().forEach(error -> LOG.error("{}", error));
      for (SetStatus set : fleet.policySets()) {
        if (!set.errors().isEmpty()) {
          LOG.atError()
              .addKeyValue(LogKeys.REVISION, set.revision())
              .log("policy set \"{}\" is {}", set.name(), EnumNames.of(set.state()));
        }
      }
      LOG.atError()
          .addKeyValue(LogKeys.REVISION, fleet.revision())
          .log("the files have errors; keeping the last good state");
    }
  }

  @Override
  public void close() {
    lastGood.close();
    reloader.close();
    routes.save();
    discovery.close();
    contexts.close();
  }
}
