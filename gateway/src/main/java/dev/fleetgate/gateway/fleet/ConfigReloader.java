package dev.fleetgate.gateway.fleet;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.policyset.ClusterLinker;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.ConfigVersion;
import dev.fleetgate.gateway.policyset.ResolvedConfig;
import dev.fleetgate.gateway.policyset.SetLoader;
import dev.fleetgate.gateway.policyset.SetStatus;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the configuration file and each policy set, and keeps the last good version of whichever
 * has errors. Blocks, and is for one thread at a time.
 */
final class ConfigReloader implements AutoCloseable {
  /** How long a poll waits for tenants' sets. A later poll picks up those that are late. */
  private static final Duration FOR_TENANTS = Duration.ofSeconds(1);

  /** Longer, as a set that is added is unavailable until it has loaded. */
  private static final Duration FOR_NEW_TENANTS = Duration.ofSeconds(5);

  private final Path configFile;
  private final SetLoader sets;
  private FileWatch watch;
  private CompiledConfig compiled;
  private ResolvedConfig inForce;

  /** A configuration that has no errors of its own, and is not in force. */
  private @Nullable ConfigVersion pending;

  private List<Problem> configErrors = List.of();
  private List<Problem> configWarnings;
  private Map<String, List<Problem>> refusedSets = Map.of();
  private boolean changed;
  private boolean postponed;

  /** The pending configuration adds a set from Git, and is not refused while that arrives. */
  private boolean fetching;

  ConfigReloader(Path configFile, SetLoader sets, ConfigCandidate candidate, ResolvedConfig first) {
    this.configFile = configFile;
    this.sets = sets;
    this.watch = candidate.watch();
    this.compiled = requireNonNull(first.compiled());
    this.inForce = first;
    this.configWarnings = warningsOf(candidate);
  }

  private static List<Problem> warningsOf(ConfigCandidate candidate) {
    return candidate.problems().all().stream().filter(problem -> !problem.isError()).toList();
  }

  /** For a start from the stored configuration. {@code tried} is null unless sets are to blame. */
  void refuse(ConfigCandidate candidate, @Nullable ResolvedConfig tried) {
    if (tried == null) {
      configErrors = candidate.problems().errors();
    } else {
      pending = candidate.config();
      refuseFor(tried);
    }
  }

  private void refuseFor(ResolvedConfig tried) {
    refusedSets = tried.errors();
    String message =
        "is not in force, because of errors in policy set "
            + String.join(", ", refusedSets.keySet());
    Problem refusal = new Problem(Problem.Severity.ERROR, Location.of(configFile), message);
    configErrors = Stream.concat(tried.allErrors().stream(), Stream.of(refusal)).toList();
  }

  /**
   * Looks at the files once. True if it took or refused a change.
   *
   * @param found gives the discovered clusters that must keep their policies
   */
  boolean poll(
      Map<String, ClusterFiles> clusters, Function<ClusterLinker, List<ClusterConfig>> found) {
    boolean configChanged = watch.changedAndSettled() && readConfig(clusters);
    List<Config> configs =
        pending == null ? List.of(compiled.config()) : List.of(compiled.config(), pending.config());
    changed |= configChanged;
    changed |= sets.poll(configs, configChanged ? FOR_NEW_TENANTS : FOR_TENANTS);
    boolean wasFetching = fetching;
    fetching =
        pending != null && pending.config().policySets().stream().anyMatch(this::isFetchingFirst);
    changed |= wasFetching && !fetching;
    // One swap of a link can change several sets, and a poll may fall between two of them. Files
    // that keep changing delay the others by just this one poll.
    postponed = changed && !postponed && (watch.changePending() || sets.isChanging());
    if (!changed || postponed) {
      return false;
    }
    changed = false;
    CompiledConfig before = compiled;
    resolve(found);
    return !fetching || !compiled.equals(before) || !inForce.errors().isEmpty();
  }

  private boolean isFetchingFirst(PolicySetConfig set) {
    return sets.isFetchingFirst(set) && compiled.linker().versionOf(set.name()) == null;
  }

  private boolean readConfig(Map<String, ClusterFiles> clusters) {
    ConfigCandidate candidate = ConfigCandidate.read(configFile, clusters);
    if (candidate.watch().changed()) {
      // Some files may be from before a swap, and some from after it.
      return false;
    }
    watch = candidate.watch();
    configErrors = candidate.problems().errors();
    configWarnings = warningsOf(candidate);
    refusedSets = Map.of();
    pending = configErrors.isEmpty() ? candidate.config() : null;
    return true;
  }

  private void resolve(Function<ClusterLinker, List<ClusterConfig>> found) {
    Function<PolicySetConfig, @Nullable SetVersion> lastGood =
        set -> compiled.linker().versionOf(set.name());
    if (pending != null && !fetching) {
      ResolvedConfig tried = sets.resolve(pending, lastGood, found);
      if (tried.compiled() != null) {
        pending = null;
        configErrors = List.of();
        refusedSets = Map.of();
        take(tried);
        return;
      }
      refuseFor(tried);
    }
    take(sets.resolve(compiled.configVersion(), lastGood, found));
  }

  private void take(ResolvedConfig resolution) {
    inForce = resolution;
    CompiledConfig next = resolution.compiled();
    if (next != null && !next.isSameAs(compiled)) {
      compiled = next;
    }
  }

  /** The same object for as long as nothing that is in force changes. */
  CompiledConfig compiled() {
    return compiled;
  }

  /** Why the configuration file is not in force. */
  List<Problem> configErrors() {
    return configErrors;
  }

  List<Problem> warnings() {
    return Stream.concat(configWarnings.stream(), inForce.warnings().stream()).toList();
  }

  /** {@code whole} is the configuration with the clusters that were found. */
  List<SetStatus> statusOf(CompiledConfig whole) {
    return SetStatus.of(whole, inForce.errors(), refusedSets, sets::gitStatus);
  }

  @Override
  public void close() {
    sets.close();
  }
}
