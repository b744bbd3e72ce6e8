package dev.fleetgate.gateway.policyset;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ClusterSourceConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A configuration with one version of each policy set: the policies of every cluster. */
public record CompiledConfig(
    Config config,
    List<ClusterPolicies> clusters,
    ClusterLinker linker,
    ConfigSources sources,
    String digest) {
  /**
   * A cluster, with the engine for the policy sets that select it.
   *
   * @param unavailableSets the tenants' sets that cannot be used here, with any errors of linking
   * @param auditPolicies the same sets as an audit runs them, linked when first asked for
   * @param hasRollout one of its sets has a rollout, so that a trial may have requests sent
   */
  public record ClusterPolicies(
      ClusterConfig config,
      List<String> policySets,
      Map<String, List<Problem>> unavailableSets,
      Engine engine,
      Supplier<PolicyIndex> auditPolicies,
      boolean hasRollout,
      List<TrialPolicies> trials) {
    public ClusterPolicies staged(List<TrialPolicies> running) {
      return new ClusterPolicies(
          config, policySets, unavailableSets, engine, auditPolicies, true, running);
    }
  }

  /**
   * The result of reading the files.
   *
   * @param config null if it has errors itself
   * @param compiled null if anything has errors
   */
  public record Reading(@Nullable Config config, @Nullable CompiledConfig compiled) {
    static final Reading NOTHING = new Reading(null, null);

    /** Those that the file itself lists for this shard. */
    public List<ClusterConfig> clusters() {
      return config == null ? List.of() : config.withFound(List.of()).clusters();
    }

    public List<ClusterConfig> clusterTemplates() {
      return config == null
          ? List.of()
          : config.clusterSources().stream().map(ClusterSourceConfig::clusterTemplate).toList();
    }
  }

  public ServerSettings server() {
    return config.server();
  }

  public AuditSettings audit() {
    return config.audit();
  }

  /** The commit that the policies come from, or else the digest. */
  public String revision() {
    return sources.commit().isEmpty() ? digest : sources.commit();
  }

  /** A cluster whose sets do not fit together is reported, and left out. */
  public CompiledConfig withFound(List<ClusterConfig> found, Problems problems) {
    List<ClusterPolicies> all = new ArrayList<>(clusters);
    found.forEach(cluster -> linker.clusterPolicies(cluster, problems).ifPresent(all::add));
    return new CompiledConfig(config, all, linker, sources, digest);
  }

  /** For clusters that run other versions of some sets. It lists no clusters. */
  public CompiledConfig withLinker(ClusterLinker other) {
    ConfigSources mixed = ConfigSources.of(configVersion(), other);
    return new CompiledConfig(config, List.of(), other, mixed, mixed.digest());
  }

  public ConfigVersion configVersion() {
    return new ConfigVersion(sources.config(), config);
  }

  /** Whether both have the same configuration, and the same compiled and linked sets. */
  public boolean isSameAs(CompiledConfig other) {
    return digest.equals(other.digest)
        && !other.linker.isProvisional()
        && sources.policySets().keySet().stream()
            .allMatch(
                set -> requireNonNull(linker.versionOf(set)).isSameAs(other.linker.versionOf(set)));
  }

  /** Null if anything has errors. */
  public static @Nullable CompiledConfig load(Path configFile, FileWatch watch, Problems problems) {
    return read(configFile, Map.of(), watch, problems).compiled();
  }

  /**
   * As {@link #load}, but a tenant's set with errors is unavailable, as it is to a new replica. Its
   * errors become warnings that say so.
   */
  public static @Nullable CompiledConfig loadToleratingTenants(Path configFile, Problems problems) {
    Problems strict = new Problems();
    SourceFile file = Disk.read(configFile, strict);
    ConfigVersion config = ConfigVersion.parse(configFile, file, strict);
    ResolvedConfig resolution = config == null ? null : resolveAfresh(configFile, config);
    if (config != null
        && config.config().hasGitSets()
        && requireNonNull(resolution).compiled() == null) {
      // Reading the sets again would wait for their repositories again.
      problems.addAll(resolution.allErrors());
      return null;
    }
    if (resolution == null || resolution.compiled() == null) {
      // This finds every error, and not only the first that made it fail.
      return load(configFile, new FileWatch(), problems);
    }
    problems.addAll(resolution.warnings());
    resolution.errors().forEach((set, errors) -> warnOfUnavailable(set, errors, problems));
    return resolution.compiled();
  }

  private static ResolvedConfig resolveAfresh(Path configFile, ConfigVersion config) {
    SetCache cache = new SetCache();
    Map<String, SetVersion> versions =
        readSets(configFile, config.config(), cache, new FileWatch());
    return new SetResolver(
            config, cache, null, set -> versions.get(set.name()), set -> null, any -> List.of())
        .resolve();
  }

  public static void warnOfUnavailable(String set, List<Problem> errors, Problems problems) {
    String prefix = "policy set \"" + set + "\" is unavailable in its namespaces: ";
    errors.forEach(error -> problems.warn(error.location(), prefix + error.message()));
  }

  /** {@code sets} replaces or adds policy sets, by name. All that is read is added to the watch. */
  public static Reading read(
      Path configFile, Map<String, Path> sets, FileWatch watch, Problems problems) {
    watch.add(configFile);
    SourceFile file = Disk.read(configFile, problems);
    Config written = file == null ? null : Config.read(configFile, file, problems);
    if (file == null || written == null) {
      return Reading.NOTHING;
    }
    Config config = written.withSets(sets);
    boolean configHasErrors = problems.hasErrors();
    SetCache cache = new SetCache();
    Map<String, SetVersion> versions = readSets(configFile, config, cache, watch);
    versions.values().forEach(version -> problems.addAll(version.problems()));
    if (configHasErrors) {
      return Reading.NOTHING;
    }
    ClusterLinker linker = new ClusterLinker(config.policySets(), versions, cache, null);
    linker.errorsBySet(config, List.of()).values().forEach(problems::addAll);
    CompiledConfig compiled = of(new ConfigVersion(file, config), linker, problems);
    return new Reading(config, problems.hasErrors() ? null : compiled);
  }

  private static Map<String, SetVersion> readSets(
      Path configFile, Config config, SetCache cache, FileWatch watch) {
    Map<String, SetVersion> versions = new LinkedHashMap<>();
    try (FetchedSets fetched = new FetchedSets(configFile, config)) {
      for (PolicySetConfig set : config.policySets()) {
        if (set.path() != null) {
          Problems own = new Problems();
          Bundle bundle =
              set.git() == null
                  ? FolderSource.Spec.of(set).read(watch, own)
                  : fetched.read(set, own);
          // Of two sets with one name, which is an error, the problems of both are wanted.
          String key = versions.containsKey(set.name()) ? set.location().toString() : set.name();
          versions.put(key, cache.compile(set.path(), bundle, own));
        }
      }
    }
    return versions;
  }

  /** Adds the warnings about the whole to {@code problems}. */
  static CompiledConfig of(ConfigVersion version, ClusterLinker linker, Problems problems) {
    Config config = version.config();
    List<ClusterPolicies> all = config.clusters().stream().map(linker::clusterPolicies).toList();
    linker.warn(config, problems);
    new FleetWarnings(all, Location.of(version.file().name()), problems).warn(config);
    ConfigSources sources = ConfigSources.of(version, linker);
    List<ClusterPolicies> served =
        all.stream().filter(policies -> config.serves(policies.config())).toList();
    return new CompiledConfig(config, served, linker, sources, sources.digest());
  }
}
