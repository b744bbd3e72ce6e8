package dev.fleetgate.gateway.git;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.fleetgate.gateway.config.GitRemote;
import dev.fleetgate.gateway.config.GitSettings;
import dev.fleetgate.gateway.support.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Follows refs, with one fetch for all those of a repository that have the same login. One thread
 * polls and waits; any may read.
 */
public final class GitRepositories implements AutoCloseable {
  /** No fetch takes longer. */
  public static final Duration FETCH_TIMEOUT = GitLimits.DEFAULT.fetch();

  private static final RefState UNKNOWN = new RefState(null, "", "", null);

  private final Path folder;
  private final GitLimits limits;
  private final boolean temporary;
  private final Map<GitRemote, RepositoryFollower> followers = new ConcurrentHashMap<>();
  private volatile Set<String> inUse = Set.of();

  GitRepositories(Path folder, GitLimits limits, boolean temporary) {
    this.folder = folder;
    this.limits = limits;
    this.temporary = temporary;
  }

  /** It creates nothing until it has something to keep. */
  public static GitRepositories in(Path stateDir) {
    return new GitRepositories(stateDir.resolve("git"), GitLimits.DEFAULT, false);
  }

  /** For a command, which may run as another user than the gateway that owns the state folder. */
  public static GitRepositories temporary() throws IOException {
    return new GitRepositories(Files.createTempDirectory("fleetgate-git"), GitLimits.DEFAULT, true);
  }

  /** Follows these refs and no others. It never waits for a server. */
  public void poll(Collection<GitSettings> wanted) {
    Map<GitRemote, List<GitSettings>> byRemote =
        wanted.stream().collect(groupingBy(GitSettings::remote));
    for (GitRemote remote : Set.copyOf(followers.keySet())) {
      if (!byRemote.containsKey(remote)) {
        requireNonNull(followers.remove(remote)).stop();
      }
    }
    Set<String> urls = byRemote.keySet().stream().map(GitRemote::url).collect(toSet());
    byRemote.forEach(
        (remote, all) ->
            followers
                .computeIfAbsent(
                    remote, unused -> new RepositoryFollower(remote, storeOf(remote), limits))
                .poll(
                    all.stream().map(GitSettings::ref).collect(toSet()),
                    Collections.min(all.stream().map(GitSettings::interval).toList()),
                    () -> storeOf(remote).prune(inUse, urls)));
  }

  /** Waits for the first attempt to fetch a ref that was polled. */
  public void awaitFirst(GitSettings git, Deadline limit) {
    RepositoryFollower follower = followers.get(git.remote());
    if (follower != null && !stateOf(git).isKnown()) {
      follower.await(limit);
    }
  }

  public RefState stateOf(GitSettings git) {
    RepositoryFollower follower = followers.get(git.remote());
    RefState state = follower == null ? null : follower.stateOf(git.ref());
    return state == null ? UNKNOWN : state;
  }

  public CommitStore storeOf(GitRemote remote) {
    return new CommitStore(folder, remote.url());
  }

  /** The ref gets a new tip once the copy has been replaced. */
  public void reportDamaged(GitSettings git, RefState.Tip tip) {
    RepositoryFollower follower = followers.get(git.remote());
    if (follower != null) {
      follower.reportDamaged(tip);
    }
  }

  /** Keeps the copies of these commits, though their refs have moved on. */
  public void keep(Set<String> commits) {
    inUse = Set.copyOf(commits);
  }

  @Override
  public void close() {
    followers.values().forEach(RepositoryFollower::stop);
    if (temporary) {
      CommitStore.delete(folder);
    }
  }
}
