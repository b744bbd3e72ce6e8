package dev.fleetgate.gateway.policyset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Futures;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.GitSettings;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.git.GitRepositories;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the latest version of each policy set's files, compiled. Tenants' sets are read on other
 * threads, at most one for each, so that a slow one holds up nobody else. For one thread.
 */
public final class SetLoader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SetLoader.class);

  /** How long a tenant's read runs alone. Most end sooner, so that one thread serves them all. */
  private static final Duration HEAD_START = Duration.ofMillis(100);

  private final SetCache cache = new SetCache();
  private final Function<FolderSource.Spec, PolicySource> sources;
  private final ExecutorService threads = Threads.cachedPool("policy-set");
  private final Map<SetOrigin, SetReader> readers = new LinkedHashMap<>();
  private final TenantLinker tenantLinker;
  private @Nullable GitRepositories repositories;
  private boolean resolved;

  public SetLoader() {
    this(FolderSource::new, task -> task);
  }

  SetLoader(
      Function<FolderSource.Spec, PolicySource> sources, UnaryOperator<Runnable> aroundLinking) {
    this.sources = sources;
    this.tenantLinker = new TenantLinker(cache, task -> threads.execute(aroundLinking.apply(task)));
  }

  /**
   * Looks at the sets of these configurations, and forgets any other. True if one has a new
   * version.
   *
   * @param timeout how long to wait for tenants' sets in all; a later call takes what is late
   */
  public boolean poll(List<Config> configs, Duration timeout) {
    if (resolved) {
      tenantLinker.dropUnused();
      resolved = false;
    }
    cache.cleanUp();
    Set<SetOrigin> origins =
        configs.stream()
            .flatMap(config -> config.policySets().stream())
            .map(SetOrigin::of)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    if (repositories == null && !configs.isEmpty()) {
      // A later change to stateDir takes effect at the next start.
      repositories = GitRepositories.in(configs.get(0).server().stateDir());
    }
    if (repositories != null) {
      repositories.poll(origins.stream().map(SetOrigin::git).filter(Objects::nonNull).toList());
    }
    readers.keySet().retainAll(origins);
    origins.forEach(origin -> readers.computeIfAbsent(origin, SetReader::new));
    boolean changed = tenantLinker.poll(timeout);
    for (SetReader reader : readers.values()) {
      changed |= reader.spec.tenant() ? reader.collect() : reader.take(reader.read());
      changed |= reader.hasNewFetchError();
    }
    long due = System.nanoTime() + timeout.toNanos();
    List<SetReader> started = new ArrayList<>();
    for (SetReader reader : readers.values()) {
      if (reader.spec.tenant() && reader.running == null) {
        reader.running = threads.submit(reader::read);
        started.add(reader);
        Threads.await(reader.running, Math.min(HEAD_START.toNanos(), due - System.nanoTime()));
      }
    }
    for (SetReader reader : started) {
      Threads.await(requireNonNull(reader.running), due - System.nanoTime());
      changed |= reader.collect();
    }
    return changed;
  }

  /** Waits for the first attempt to fetch a set that was polled. The next poll takes the result. */
  public void awaitGit(PolicySetConfig set, Deadline limit) {
    if (set.git() != null) {
      requireNonNull(repositories).awaitFirst(set.git(), limit);
    }
  }

  /** Whether this set, which was polled, has only just been asked of its repository. */
  public boolean isFetchingFirst(PolicySetConfig set) {
    SetReader reader = readerOf(set);
    return reader.latest == null && reader.source instanceof GitSource git && git.isNew();
  }

  /** Null for a set on disk, or one that was not polled. The supplier is safe on any thread. */
  public @Nullable Supplier<GitStatus> gitStatus(PolicySetConfig set) {
    SetReader reader = readers.get(SetOrigin.of(set));
    return reader != null && reader.source instanceof GitSource git ? git::status : null;
  }

  /** Whether some set's files were seen to change, and are not stable yet. */
  public boolean isChanging() {
    return readers.values().stream().anyMatch(reader -> reader.changing);
  }

  /**
   * What a configuration that was polled would put in force.
   *
   * @param lastGood gives a set's last good version, or null
   * @param found the discovered clusters that must keep their policies
   */
  public ResolvedConfig resolve(
      ConfigVersion config,
      Function<PolicySetConfig, @Nullable SetVersion> lastGood,
      Function<ClusterLinker, List<ClusterConfig>> found) {
    ResolvedConfig resolution =
        new SetResolver(config, cache, tenantLinker, set -> latest(set, lastGood), lastGood, found)
            .resolve();
    CompiledConfig compiled = resolution.compiled();
    if (compiled != null) {
      resolved = true;
      requireNonNull(repositories)
          .keep(
              compiled.sources().policySets().values().stream()
                  .map(Bundle::commit)
                  .collect(Collectors.toSet()));
    }
    return resolution;
  }

  /** Null if none is stored, or if it cannot be used. */
  public @Nullable SetVersion stored(StoredState state, PolicySetConfig set, Problems problems) {
    SetVersion version = state.version(set, cache, problems);
    if (version == null || set.git() == null || repositories == null) {
      return version;
    }
    FolderSource.Spec spec = FolderSource.Spec.of(set);
    Bundle whole = new GitSource(spec, set.git(), repositories).withSecrets(version.bundle());
    return cache.compile(spec.path(), whole, new Problems());
  }

  /** A repository that is down is an error only for a set that has nothing else to serve. */
  private @Nullable SetVersion latest(
      PolicySetConfig set, Function<PolicySetConfig, @Nullable SetVersion> lastGood) {
    SetReader reader = readerOf(set);
    if (reader.latest == null
        && reader.source instanceof GitSource git
        && lastGood.apply(set) == null) {
      Problems problems = new Problems();
      return cache.compile(reader.spec.path(), git.unfetched(problems), problems);
    }
    return reader.latest;
  }

  private SetReader readerOf(PolicySetConfig set) {
    return requireNonNull(readers.get(SetOrigin.of(set)));
  }

  @Override
  public void close() {
    threads.shutdownNow();
    if (repositories != null) {
      repositories.close();
    }
  }

  private record SetOrigin(FolderSource.Spec spec, @Nullable GitSettings git) {
    static SetOrigin of(PolicySetConfig set) {
      return new SetOrigin(FolderSource.Spec.of(set), set.git());
    }
  }

  private final class SetReader {
    final FolderSource.Spec spec;
    final PolicySource source;
    @Nullable Future<Optional<SetVersion>> running;
    @Nullable SetVersion latest;
    String fetchError = "";
    volatile boolean changing;

    SetReader(SetOrigin origin) {
      this.spec = origin.spec();
      this.source =
          origin.git() == null
              ? sources.apply(spec)
              : new GitSource(spec, origin.git(), requireNonNull(repositories));
    }

    Optional<SetVersion> read() {
      Problems problems = new Problems();
      try {
        Optional<Bundle> bundle = source.poll(problems);
        changing = source.isChanging();
        return bundle.map(files -> cache.compile(spec.path(), files, problems));
      } catch (RuntimeException | StackOverflowError | LinkageError | AssertionError fault) {
        return Optional.of(failed(fault));
      }
    }

    SetVersion failed(Throwable fault) {
      LOG.error("internal error while loading {}", spec.path(), fault);
      Problems problems = new Problems();
      problems.error(Location.of(spec.path()), "cannot be loaded: " + fault.getClass().getName());
      return cache.compile(spec.path(), spec.bundle(List.of(), ""), problems);
    }

    boolean collect() {
      Future<Optional<SetVersion>> task = running;
      if (task == null || !task.isDone()) {
        return false;
      }
      running = null;
      try {
        return take(requireNonNull(Futures.getDone(task)));
      } catch (ExecutionException error) {
        return take(Optional.of(failed(requireNonNullElse(error.getCause(), error))));
      }
    }

    /** While nothing was read, the error stands in for the set's files. */
    boolean hasNewFetchError() {
      String before = fetchError;
      fetchError = latest == null && source instanceof GitSource git ? git.status().error() : "";
      return !fetchError.isEmpty() && !fetchError.equals(before);
    }

    boolean take(Optional<SetVersion> read) {
      read.ifPresent(version -> latest = version);
      return read.isPresent();
    }
  }
}
