package dev.fleetgate.gateway.git;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.fleetgate.gateway.config.GitRemote;
import dev.fleetgate.gateway.config.GitSettings;
import dev.fleetgate.gateway.support.Deadline;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.jgit.lib.Ref;
import org.jspecify.annotations.Nullable;

/** Brings the local copies of a repository's refs up to date. It blocks, and is for one thread. */
final class RepositoryFetch {
  private final GitRemote remote;
  private final CommitStore store;
  private final GitLimits limits;

  /** By commit, so that one which is too large is not downloaded at every interval. */
  private Map<String, GitException> refused = Map.of();

  /** How long each ref took last time. They share a deadline, so a slow one must go last. */
  private final Map<String, Long> nanosTaken = new HashMap<>();

  RepositoryFetch(GitRemote remote, CommitStore store, GitLimits limits) {
    this.remote = remote;
    this.store = store;
    this.limits = limits;
  }

  /** The next state of each ref. The copies of {@code damaged} commits are replaced. */
  Map<String, RefState> run(Map<String, RefState> before, Set<String> damaged, Deadline deadline) {
    damaged.forEach(store::remove);
    Instant asked = Instant.now();
    GitClient client = new GitClient(remote, limits, deadline);
    List<String> moving = before.keySet().stream().filter(ref -> !isPinned(ref)).toList();
    Map<String, Ref> listed = Map.of();
    Map<String, RefState> after = new HashMap<>();
    try {
      listed = moving.isEmpty() ? listed : client.list(moving);
    } catch (GitException error) {
      after.putAll(
          Maps.toMap(moving, ref -> requireNonNull(before.get(ref)).failed(messageOf(error))));
    }
    Map<String, GitException> stillRefused = new HashMap<>();
    nanosTaken.keySet().retainAll(before.keySet());
    for (String ref :
        before.keySet().stream()
            .filter(each -> !after.containsKey(each))
            .sorted(Comparator.comparingLong(each -> nanosTaken.getOrDefault(each, 0L)))
            .toList()) {
      RefState state = requireNonNull(before.get(ref));
      long start = System.nanoTime();
      try {
        Ref wanted = GitClient.find(ref, listed);
        String commit = GitClient.commitOf(wanted);
        RefState.Tip tip = state.tip();
        if (tip == null
            || !tip.commit().equals(commit)
            || damaged.contains(commit)
            || !store.has(commit)) {
          if (store.has(commit) && !store.isIntact(commit)) {
            store.remove(commit);
          }
          if (!store.has(commit)) {
            download(
                client,
                wanted,
                damaged.isEmpty() ? store.confirmedCommit(ref) : null,
                stillRefused);
          }
          tip = new RefState.Tip(commit, asked);
        }
        store.confirm(ref, commit);
        after.put(ref, new RefState(tip, "", "", asked));
      } catch (GitException.Refused error) {
        after.put(ref, state.refused(messageOf(error)));
      } catch (GitException error) {
        after.put(ref, state.failed(messageOf(error)));
      }
      nanosTaken.put(ref, System.nanoTime() - start);
    }
    if (!listed.isEmpty() || moving.isEmpty()) {
      refused = stillRefused;
    }
    return after;
  }

  private static boolean isPinned(String ref) {
    return GitSettings.isCommit(ref);
  }

  private void download(
      GitClient client, Ref wanted, @Nullable String base, Map<String, GitException> stillRefused)
      throws GitException {
    String commit = GitClient.commitOf(wanted);
    try {
      if (refused.containsKey(commit)) {
        throw refused.get(commit);
      }
      store.add(
          commit,
          base,
          limits.downloadBytes(),
          (folder, has) -> client.download(wanted, folder, has));
    } catch (GitException.Refused error) {
      stillRefused.put(commit, error);
      throw error;
    }
  }

  private static String messageOf(GitException error) {
    return requireNonNull(error.getMessage());
  }
}
