package dev.fleetgate.gateway.policyset;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.config.KustomizeSettings;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.policyset.kustomize.Kustomizer;
import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.FileTree;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.support.files.ManifestFiles;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A policy set in a folder or a file. It reports a change once the files are stable for one poll.
 */
final class FolderSource implements PolicySource {
  /** How git-sync names the folder that its link points to. */
  private static final Pattern CHECKOUT = Pattern.compile("(?:rev-)?([0-9a-f]{40}|[0-9a-f]{64})");

  private static final int MAX_INITIAL_TRIES = 4;

  /**
   * All that decides which files a set has.
   *
   * @param written the path as the configuration has it, which is the same on every replica
   */
  record Spec(
      Path path,
      String written,
      FileFilter filter,
      boolean tenant,
      @Nullable KustomizeSettings kustomize) {
    static Spec of(PolicySetConfig set) {
      Path path = requireNonNull(set.path());
      Path base = Path.of(set.location().file()).getParent();
      Path written =
          set.git() == null && base != null && path.startsWith(base) ? base.relativize(path) : path;
      return new Spec(
          path, written.toString(), set.filter(), ClusterLinker.isTenant(set), set.kustomize());
    }

    @Nullable Kustomizer newKustomizer() {
      return kustomize == null ? null : new Kustomizer(kustomize, tenant);
    }

    Bundle read(FileWatch watch, Problems problems) {
      return read(watch, newKustomizer(), problems);
    }

    private Bundle read(FileWatch watch, @Nullable Kustomizer kustomizer, Problems problems) {
      return bundle(files(FileTree.onDisk(watch), kustomizer, problems), commit());
    }

    List<SourceFile> files(FileTree tree, @Nullable Kustomizer kustomizer, Problems problems) {
      // A tenant could otherwise link to a kubeconfig or another set, and read it back as a param.
      List<SourceFile> files =
          tenant
              ? ManifestFiles.gatherConfined(
                  path, filter.withHiddenTests(), tree, kustomizer, problems)
              : ManifestFiles.gather(path, filter.withHiddenTests(), tree, kustomizer, problems);
      return TestFixtures.leaveOut(files, problems);
    }

    Bundle bundle(List<SourceFile> files, String commit) {
      Path root = path.toAbsolutePath().normalize();
      Hasher hasher = Hashing.sha256().newHasher().putBoolean(tenant);
      hasher.putInt(written.length()).putString(written, UTF_8);
      for (SourceFile file : files) {
        String name = root.relativize(Path.of(file.name()).toAbsolutePath().normalize()).toString();
        hasher.putInt(name.length()).putString(name, UTF_8);
        hasher.putInt(file.content().length).putBytes(file.content());
      }
      return new Bundle(ConfigSources.shortDigest(hasher.hash()), commit, tenant, files);
    }

    private String commit() {
      try {
        for (Path folder = path.toRealPath();
            folder.getFileName() != null;
            folder = requireNonNull(folder.getParent())) {
          Matcher name = CHECKOUT.matcher(folder.getFileName().toString());
          if (name.matches() && Files.exists(folder.resolve(".git"))) {
            return name.group(1);
          }
        }
        return "";
      } catch (IOException swapped) {
        // The change that took the folder away leads to another read.
        return "";
      }
    }
  }

  private final Spec spec;
  private final @Nullable Kustomizer kustomizer;
  private @Nullable FileWatch watch;

  FolderSource(Spec spec) {
    this.spec = spec;
    this.kustomizer = spec.newKustomizer();
  }

  @Override
  public Optional<Bundle> poll(Problems problems) {
    if (watch != null && !watch.changedAndSettled() && (watch.changePending() || !isRetryDue())) {
      return Optional.empty();
    }
    for (int tries = 1; ; tries++) {
      FileWatch fresh = new FileWatch();
      Problems own = new Problems();
      Bundle bundle;
      try {
        bundle = spec.read(fresh, kustomizer, own);
      } catch (RuntimeException | Error fault) {
        // The same files would fail again at every poll.
        watch = fresh;
        throw fault;
      }
      // After a change during the read, some files may be from before a swap and some from after.
      if (!fresh.changed() || tries == MAX_INITIAL_TRIES) {
        watch = fresh;
        problems.addAll(own.all());
        return Optional.of(bundle);
      }
      if (watch != null) {
        return Optional.empty();
      }
    }
  }

  private boolean isRetryDue() {
    return kustomizer != null && kustomizer.takeRetry();
  }

  @Override
  public boolean isChanging() {
    return watch != null && watch.changePending();
  }
}
