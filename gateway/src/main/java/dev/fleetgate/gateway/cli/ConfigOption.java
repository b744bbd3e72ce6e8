package dev.fleetgate.gateway.cli;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.fleet.discovery.ClusterDiscovery;
import dev.fleetgate.gateway.fleet.discovery.SourceStatus;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.webhooks.OwnershipCheck;
import dev.fleetgate.gateway.rollout.RevisionsInForce;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.source.Spelling;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The {@code --config} option of the commands that act on clusters. */
@SuppressWarnings("NullAway.Init") // picocli sets the option.
final class ConfigOption {
  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "The configuration.")
  private Path file;

  private final List<String> unlistedSources = new ArrayList<>();
  private final Set<String> configured = new HashSet<>();
  private boolean allSourcesUp;
  private final Problems linkErrors = new Problems();

  Path file() {
    return file;
  }

  /** With each cluster's revisions in force, or the files if those cannot be read. */
  CompiledConfig load(Problems problems) throws CannotRunException {
    RevisionsInForce.Found found = RevisionsInForce.of(loadFiles(problems), problems);
    found
        .unknown()
        .forEach(cause -> problems.warn(Location.of(file), cause + "; its files are used"));
    return found.compiled();
  }

  /** For a command that writes to clusters, which must never get an untried revision. */
  CompiledConfig loadInForce(Problems problems) throws CannotRunException {
    RevisionsInForce.Found found = RevisionsInForce.of(loadFiles(problems), problems);
    if (!found.unknown().isEmpty()) {
      throw new CannotRunException(
          found.unknown().get(0) + "; --files uses the files, tried or not");
    }
    return found.compiled();
  }

  /** Errors in a tenant's set do not stop a command. They become warnings for it to print. */
  CompiledConfig loadFiles(Problems problems) throws CannotRunException {
    CompiledConfig compiled = CompiledConfig.loadToleratingTenants(file, problems);
    if (compiled == null) {
      throw new CannotRunException(problems, "the configuration or its policies have errors");
    }
    CompiledConfig whole = compiled.withFound(discover(compiled.config(), problems), linkErrors);
    for (CompiledConfig.ClusterPolicies policies : whole.clusters()) {
      policies
          .unavailableSets()
          .forEach((set, errors) -> CompiledConfig.warnOfUnavailable(set, errors, problems));
    }
    return whole;
  }

  private List<ClusterConfig> discover(Config config, Problems problems) throws CannotRunException {
    ClusterDiscovery.Found found = ClusterDiscovery.once(config);
    Stream.of(config.clusters(), found.clusters(), found.otherShards())
        .flatMap(List::stream)
        .forEach(cluster -> configured.add(cluster.name()));
    allSourcesUp = found.sources().stream().allMatch(SourceStatus::up);
    for (SourceStatus source : found.sources()) {
      List<String> errors =
          Lists.transform(source.problems(), text -> source.title() + ": " + text);
      errors.forEach(error -> problems.warn(Location.of(file), error));
      if (!source.up()) {
        unlistedSources.add(
            Iterables.getFirst(errors, source.title() + ": the hub did not answer in time"));
      }
    }
    return found.clusters();
  }

  /**
   * For a command that must work while the policies have errors. It skips discovery, and so waits
   * for no hub, if the file itself lists the wanted clusters.
   */
  Config loadWithoutPolicies(List<String> wanted) throws CannotRunException {
    Config config = loadFileOnly();
    boolean listed =
        !wanted.isEmpty()
            && Lists.transform(config.clusters(), ClusterConfig::name).containsAll(wanted);
    boolean waits = !listed || config.clusterSources().isEmpty();
    return config.withFound(waits ? discover(config, new Problems()) : List.of());
  }

  /** Reads no policy, and asks no hub. */
  Config loadFileOnly() throws CannotRunException {
    Problems problems = new Problems();
    SourceFile source = Disk.read(file, problems);
    Config config = source == null ? null : Config.read(file, source, problems);
    if (config == null || problems.hasErrors()) {
      throw new CannotRunException(problems, "the configuration has errors");
    }
    return config;
  }

  /**
   * Throws if a source could not be listed or a cluster was left out, so that a partial result is
   * not mistaken for the whole fleet's.
   */
  void requireAllFound() throws CannotRunException {
    if (linkErrors.hasErrors()) {
      throw new CannotRunException(linkErrors, "the policy sets of a cluster do not fit together");
    }
    if (!unlistedSources.isEmpty()) {
      throw new CannotRunException(
          "cannot tell which clusters there are: " + unlistedSources.get(0));
    }
  }

  /** Call after a load. A rename can be recognized only if all cluster names are known. */
  OwnershipCheck ownershipCheck(ServerSettings settings) {
    return allSourcesUp ? OwnershipCheck.ofEarlierNames(configured, settings) : OwnershipCheck.NONE;
  }

  /** The clusters with these names, or all clusters if the list is empty. */
  List<CompiledConfig.ClusterPolicies> select(CompiledConfig compiled, List<String> wanted)
      throws CannotRunException {
    List<String> names =
        compiled.clusters().stream().map(policies -> policies.config().name()).toList();
    if (wanted.isEmpty() || !names.containsAll(wanted)) {
      requireAllFound();
    }
    for (String name : wanted) {
      if (!names.contains(name)) {
        throw new CannotRunException(noSuchCluster(name, names));
      }
    }
    return compiled.clusters().stream()
        .filter(policies -> wanted.isEmpty() || wanted.contains(policies.config().name()))
        .toList();
  }

  String noSuchCluster(String name, List<String> names) {
    return file + " has no cluster \"" + name + "\"" + Spelling.suggest(name, names);
  }
}
