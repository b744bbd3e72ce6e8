package dev.fleetgate.gateway.policyset;

import dev.fleetgate.gateway.config.GitSettings;
import dev.fleetgate.gateway.git.CommitTree;
import dev.fleetgate.gateway.git.DamagedCopyException;
import dev.fleetgate.gateway.git.GitRepositories;
import dev.fleetgate.gateway.git.RefState;
import dev.fleetgate.gateway.policyset.kustomize.Kustomizer;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.files.FileTree;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A policy set in a Git repository. It reads the commits that {@link GitRepositories} has fetched,
 * and never waits for a server. While that is down, it reports no change.
 */
final class GitSource implements PolicySource {
  private static final Logger LOG = LoggerFactory.getLogger(GitSource.class);

  /** How long a first fetch may take before it counts as a problem. */
  private static final Duration FIRST_FETCH = Duration.ofSeconds(5);

  private final FolderSource.Spec spec;
  private final @Nullable Kustomizer kustomizer;
  private final GitSettings git;
  private final GitRepositories repositories;
  private final Instant since = Instant.now();
  private final Deadline firstFetch = Deadline.in(FIRST_FETCH);
  private RefState.@Nullable Tip tip;
  private String refusal = "";
  private String failure = "";
  private String downloadedAgain = "";

  GitSource(FolderSource.Spec spec, GitSettings git, GitRepositories repositories) {
    this.spec = spec;
    this.kustomizer = spec.newKustomizer();
    this.git = git;
    this.repositories = repositories;
  }

  @Override
  public Optional<Bundle> poll(Problems problems) {
    RefState state = repositories.stateOf(git);
    logChange(state.failure());
    if (Objects.equals(state.tip(), tip) && state.refusal().equals(refusal) && !isRetryDue()) {
      return Optional.empty();
    }
    RefState.Tip latest = state.tip();
    tip = latest;
    refusal = state.refusal();
    if (latest == null || !refusal.isEmpty()) {
      return Optional.of(unfetched(problems));
    }
    try {
      Bundle bundle = read(latest, problems);
      downloadedAgain = "";
      return Optional.of(bundle);
    } catch (DamagedCopyException damage) {
      if (downloadedAgain.equals(latest.commit())) {
        return Optional.of(unreadable(latest, damage, problems));
      }
      LOG.warn("the copy of commit {} is damaged, and is fetched again", latest.commit());
      downloadedAgain = latest.commit();
      repositories.reportDamaged(git, latest);
      return Optional.empty();
    }
  }

  private void logChange(String now) {
    if (now.isEmpty() && !failure.isEmpty()) {
      LOG.info("{}: {} answers again", spec.path(), git.remote().url());
    } else if (!now.equals(failure)) {
      LOG.warn("{}: {}", spec.path(), whyUnfetched());
    }
    failure = now;
  }

  /** Throws {@link DamagedCopyException}, and then adds no problem. */
  Bundle read(RefState.Tip at, Problems problems) {
    Path root = spec.path().getName(0);
    try (CommitTree tree = repositories.storeOf(git.remote()).open(at.commit(), root)) {
      Problems own = new Problems();
      List<SourceFile> files = List.of();
      if (tree.typeOf(spec.path()) == FileTree.EntryType.MISSING
          && tree.obstacle(spec.path()).isEmpty()) {
        own.error(
            Location.of(spec.path()), "commit " + at.commit() + " has no such file or folder");
      } else {
        files = spec.files(tree, kustomizer, own);
      }
      problems.addAll(own.all());
      Bundle.Times times = new Bundle.Times(tree.committed(), at.seen());
      return new Bundle(spec.bundle(files, "").digest(), at.commit(), spec.tenant(), files, times);
    }
  }

  Bundle unreadable(RefState.Tip at, DamagedCopyException damage, Problems problems) {
    return failed("commit " + at.commit() + " cannot be read: " + damage.getMessage(), problems);
  }

  /** Reports why the ref gives no commit. */
  Bundle unfetched(Problems problems) {
    return failed(whyUnfetched(), problems);
  }

  String whyUnfetched() {
    String error = status().error();
    return error.isEmpty()
        ? "is still being fetched from " + git.remote().url()
        : "cannot be fetched from " + git.remote().url() + ": " + error;
  }

  private Bundle failed(String message, Problems problems) {
    problems.error(Location.of(spec.path()), message);
    return spec.bundle(List.of(), "");
  }

  /** A stored bundle lacks its Secrets' values, which the copy of its commit may still have. */
  Bundle withSecrets(Bundle stored) {
    if (stored.files().stream().noneMatch(SourceFile::blanked)
        || !repositories.storeOf(git.remote()).has(stored.commit())) {
      return stored;
    }
    try {
      Bundle whole = read(new RefState.Tip(stored.commit(), since), new Problems());
      return whole.digest().equals(stored.digest())
          ? new Bundle(stored.digest(), stored.commit(), stored.tenant(), whole.files())
          : stored;
    } catch (DamagedCopyException replacedAtTheNextFetch) {
      return stored;
    }
  }

  /** Whether its first fetch has neither failed nor taken long. Safe on any thread. */
  boolean isNew() {
    return !firstFetch.passed() && status().error().isEmpty();
  }

  /** Safe on any thread. */
  GitStatus status() {
    return new GitStatus(git, repositories.stateOf(git), since);
  }

  private boolean isRetryDue() {
    return kustomizer != null && kustomizer.takeRetry();
  }

  @Override
  public boolean isChanging() {
    return false;
  }
}
