package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.fleet.routes.RouteStore;
import dev.fleetgate.gateway.git.GitRepositories;
import dev.fleetgate.gateway.policyset.ClusterLinker;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.ConfigVersion;
import dev.fleetgate.gateway.policyset.LastGoodStore;
import dev.fleetgate.gateway.policyset.ResolvedConfig;
import dev.fleetgate.gateway.policyset.SetLoader;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.policyset.StoredState;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the gateway starts from: its files, or for each that is broken, its last good version. */
public record StartupState(
    Path configFile,
    ConfigReloader reloader,
    Map<String, ClusterFiles> clusters,
    RouteStore routes,
    ServerSettings settings) {
  private static final Logger LOG = LoggerFactory.getLogger(StartupState.class);

  /** A tenant's set that takes longer to load is taken as soon as it has. */
  private static final Duration FOR_TENANTS = Duration.ofSeconds(20);

  /** Enough for a healthy repository, so that a start rarely serves a superseded commit. */
  private static final Duration FOR_NEWER_COMMIT = Duration.ofSeconds(2);

  /** For a set that has never loaded, if the gateway can start without it. */
  private static final Duration FOR_FIRST_COMMIT = Duration.ofSeconds(5);

  public static StartupState read(Path configFile) throws CannotRunException {
    SetLoader sets = new SetLoader();
    try {
      return new Loader(configFile, sets).start();
    } catch (CannotRunException refused) {
      sets.close();
      throw refused;
    }
  }

  public CompiledConfig compiled() {
    return reloader.compiled();
  }

  /**
   * The sets' versions of the last run. Empty unless a set has a rollout, which alone needs them.
   */
  public Map<String, SetVersion> storedVersions() {
    List<PolicySetConfig> sets = compiled().config().policySets();
    Map<String, SetVersion> versions = new HashMap<>();
    if (sets.stream().allMatch(set -> set.rollout() == null)) {
      return versions;
    }
    Problems ignored = new Problems();
    StoredState state = new LastGoodStore(settings.stateDir()).open(configFile, ignored);
    ClusterLinker stored = state.link(compiled(), "", ignored);
    if (stored != null) {
      sets.forEach(set -> versions.compute(set.name(), (name, none) -> stored.versionOf(name)));
    }
    ConfigVersion earlier = state.config(ignored);
    if (earlier != null) {
      // The last good files of a set that had a rollout may be untried, or halted.
      earlier.config().policySets().stream()
          .filter(set -> set.rollout() != null)
          .forEach(set -> versions.remove(set.name()));
    }
    return versions;
  }

  private static ConfigCandidate readSettled(Path configFile) {
    ConfigCandidate candidate = ConfigCandidate.read(configFile, Map.of());
    // A start, too, can fall in the middle of a swap.
    for (int tries = 0; tries < 3 && candidate.watch().changed(); tries++) {
      candidate = ConfigCandidate.read(configFile, Map.of());
    }
    return candidate;
  }

  private static CannotRunException cannotStart(Problems problems) {
    return new CannotRunException(
        problems, "cannot start, and there is no last good state to start from");
  }

  /**
   * A cluster's broken files affect only that cluster. Only a first start that would serve no
   * cluster at all is refused for them.
   */
  private static boolean isWorthStarting(Config config, ConfigCandidate candidate) {
    return !candidate.problems().hasErrors()
        || !config.clusterSources().isEmpty()
        || candidate.clusters().values().stream().anyMatch(ClusterFiles::isComplete)
        || new LastGoodStore(config.server().stateDir()).exists();
  }

  /** Tries the configuration file, and then the stored configuration. */
  private static final class Loader {
    final Path configFile;
    final SetLoader sets;
    final ConfigCandidate candidate;
    final SourceFile file;
    final RouteStore routes;
    final LastGoodStore lastGood;
    final StoredState stored;
    final Problems problems = new Problems();
    final List<Config> tried = new ArrayList<>();

    Loader(Path configFile, SetLoader sets) throws CannotRunException {
      this.configFile = configFile;
      this.sets = sets;
      this.candidate = readSettled(configFile);
      ConfigVersion written = candidate.config();
      SourceFile text = written != null ? written.file() : Disk.read(configFile, problems);
      if (text == null) {
        throw cannotStart(problems);
      }
      this.file = text;
      Path stateDir = ServerSettings.findStateDir(configFile, text);
      this.routes = new RouteStore(stateDir);
      this.lastGood = new LastGoodStore(stateDir);
      this.stored = lastGood.open(configFile, problems);
    }

    StartupState start() throws CannotRunException {
      ConfigVersion written = candidate.config();
      if (written == null || !isWorthStarting(written.config(), candidate)) {
        return fromStored(null);
      }
      ResolvedConfig resolution =
          resolve(written, written.config().hasGitSets() && stored.config(new Problems()) == null);
      if (resolution.compiled() == null) {
        return fromStored(resolution);
      }
      problems.errors().forEach(error -> LOG.warn("{}", error));
      ConfigReloader reloader = new ConfigReloader(configFile, sets, candidate, resolution);
      return new StartupState(
          configFile, reloader, candidate.clusters(), routes, written.config().server());
    }

    /** {@code refused} is null unless policy sets keep the file from taking effect. */
    StartupState fromStored(@Nullable ResolvedConfig refused) throws CannotRunException {
      ConfigVersion earlier = stored.config(problems);
      if (earlier == null) {
        if (lastGood.exists() && !problems.hasErrors()) {
          lastGood.reportMissing("the configuration", problems);
        }
        throw failure(refused);
      }
      ResolvedConfig resolution = resolve(earlier, true);
      CompiledConfig compiled = resolution.compiled();
      if (compiled == null) {
        problems.addAll(resolution.allErrors());
        throw failure(refused);
      }
      LOG.atWarn()
          .addKeyValue(LogKeys.REVISION, compiled.revision())
          .log(
              "starting from the last good configuration, stored at {}; no later change to {} is in force",
              lastGood.storedAt(),
              configFile);
      ConfigReloader reloader = new ConfigReloader(configFile, sets, candidate, resolution);
      reloader.refuse(candidate, refused);
      List<ClusterConfig> clusters =
          compiled.clusters().stream().map(CompiledConfig.ClusterPolicies::config).toList();
      return new StartupState(
          configFile,
          reloader,
          ConfigCandidate.filesOf(clusters, candidate.clusters()),
          routes,
          ServerSettings.readDespiteErrors(configFile, file).orElse(compiled.server()));
    }

    /**
     * No source has been listed yet, so the clusters of the last run stand for the discovered ones.
     * A set that was refused for their sake is then refused again.
     */
    ResolvedConfig resolve(ConfigVersion version, boolean lastResort) {
      Config config = version.config();
      tried.add(config);
      sets.poll(tried, FOR_TENANTS);
      if (config.hasGitSets()) {
        awaitGit(config, lastResort);
        sets.poll(tried, FOR_TENANTS);
      }
      Set<String> listed =
          config.clusters().stream().map(ClusterConfig::name).collect(Collectors.toSet());
      List<ClusterConfig> discovered =
          config.clusterSources().isEmpty()
              ? List.of()
              : routes.servedClusters().stream()
                  .filter(each -> !listed.contains(each.name()))
                  .toList();
      ResolvedConfig resolution = sets.resolve(version, this::storedSet, linker -> discovered);
      return resolution.compiled() != null || discovered.isEmpty()
          ? resolution
          : sets.resolve(version, this::storedSet, linker -> List.of());
    }

    /** Waits long only for a set without which the gateway cannot start. */
    void awaitGit(Config config, boolean lastResort) {
      Deadline newer = Deadline.in(FOR_NEWER_COMMIT);
      Deadline first = Deadline.in(FOR_FIRST_COMMIT);
      Deadline needed = Deadline.in(GitRepositories.FETCH_TIMEOUT);
      config.policySets().forEach(set -> sets.awaitGit(set, newer));
      for (PolicySetConfig set : config.policySets()) {
        if (set.git() != null && sets.stored(stored, set, new Problems()) == null) {
          sets.awaitGit(set, lastResort && set.scope().namespaces().isEmpty() ? needed : first);
        }
      }
    }

    @Nullable SetVersion storedSet(PolicySetConfig set) {
      SetVersion version = sets.stored(stored, set, problems);
      if (version == null && stored.names(set.name())) {
        lastGood.reportMissing("policy set \"" + set.name() + "\"", problems);
      }
      return version;
    }

    CannotRunException failure(@Nullable ResolvedConfig refused) {
      problems.addAll(candidate.problems().errors());
      if (refused != null && tried.get(0).hasGitSets()) {
        // Reading the sets again would wait for their repositories again.
        problems.addAll(refused.allErrors());
        return cannotStart(problems);
      }
      // This finds every error of the sets, and not only the first that made it fail.
      Problems ofFiles = new Problems();
      CompiledConfig.read(configFile, Map.of(), new FileWatch(), ofFiles);
      problems.addAll(ofFiles.errors());
      return cannotStart(problems);
    }
  }
}
