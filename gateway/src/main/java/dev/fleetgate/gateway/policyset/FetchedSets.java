package dev.fleetgate.gateway.policyset;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.GitSettings;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.git.DamagedCopyException;
import dev.fleetgate.gateway.git.GitRepositories;
import dev.fleetgate.gateway.git.RefState;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a configuration's sets from Git once, for a command. It writes nothing to the state folder,
 * but takes the gateway's last good commit from there if a repository is down.
 */
final class FetchedSets implements AutoCloseable {
  private final Path configFile;
  private final Config config;
  private final Deadline deadline = Deadline.in(GitRepositories.FETCH_TIMEOUT.plusSeconds(1));
  private @Nullable GitRepositories repositories;

  FetchedSets(Path configFile, Config config) {
    this.configFile = configFile;
    this.config = config;
  }

  Bundle read(PolicySetConfig set, Problems problems) {
    FolderSource.Spec spec = FolderSource.Spec.of(set);
    GitSettings git = requireNonNull(set.git());
    GitRepositories all;
    try {
      all = fetchAll();
    } catch (IOException error) {
      problems.error(
          Location.of(spec.path()), "needs a temporary folder to fetch into: " + Disk.cause(error));
      return spec.bundle(List.of(), "");
    }
    all.awaitFirst(git, deadline);
    RefState state = all.stateOf(git);
    GitSource source = new GitSource(spec, git, all);
    RefState.Tip tip = state.tip();
    if (tip == null) {
      Bundle stored = state.refusal().isEmpty() ? lastGood(set, source, problems) : null;
      return stored != null ? stored : source.unfetched(problems);
    }
    try {
      return source.read(tip, problems);
    } catch (DamagedCopyException damage) {
      return source.unreadable(tip, damage, problems);
    }
  }

  /** All repositories are asked at once. */
  private GitRepositories fetchAll() throws IOException {
    if (repositories == null) {
      repositories = GitRepositories.temporary();
      repositories.poll(
          config.policySets().stream().map(PolicySetConfig::git).filter(Objects::nonNull).toList());
    }
    return repositories;
  }

  private @Nullable Bundle lastGood(PolicySetConfig set, GitSource source, Problems problems) {
    Path stateDir = config.server().stateDir();
    GitSettings git = requireNonNull(set.git());
    FolderSource.Spec spec = FolderSource.Spec.of(set);
    StoredState state = new LastGoodStore(stateDir).open(configFile, new Problems());
    ConfigVersion then = state.config(new Problems());
    // A command must not pass a changed url, ref or path on the strength of the old one's files.
    if (then == null || then.config().policySets().stream().noneMatch(old -> isSame(old, set))) {
      return null;
    }
    Bundle stored = state.bundle(set.name(), new Problems());
    if (stored == null || stored.tenant() != spec.tenant()) {
      return null;
    }
    problems.warn(
        Location.of(spec.path()),
        source.whyUnfetched() + "; using the gateway's last good commit, " + stored.revision());
    try (GitRepositories ofGateway = GitRepositories.in(stateDir)) {
      return new GitSource(spec, git, ofGateway).withSecrets(stored);
    }
  }

  private static boolean isSame(PolicySetConfig old, PolicySetConfig set) {
    GitSettings git = requireNonNull(set.git());
    return old.git() != null
        && old.name().equals(set.name())
        && old.git().remote().url().equals(git.remote().url())
        && old.git().ref().equals(git.ref())
        && FolderSource.Spec.of(old).equals(FolderSource.Spec.of(set));
  }

  @Override
  public void close() {
    if (repositories != null) {
      repositories.close();
    }
  }
}
