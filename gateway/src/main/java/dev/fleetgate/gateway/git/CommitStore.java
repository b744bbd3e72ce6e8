package dev.fleetgate.gateway.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fleetgate.gateway.config.GitSettings;
import dev.fleetgate.gateway.support.files.Disk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The local copies of one repository's commits. Each is a bare repository that is named for its
 * commit, appears by one rename, and never changes, so processes share the folder without locks.
 * Any of them may be lost at any time, and is then downloaded again.
 */
public final class CommitStore {
  private static final Logger LOG = LoggerFactory.getLogger(CommitStore.class);
  private static final String DRAFT = ".draft-";
  private static final String REF = "ref-";
  private static final String PACKS = "objects/pack";

  /** Each commit adds a pack and an index to those of the one before it, up to this number. */
  private static final int MAX_PACK_FILES = 40;

  private static final Duration KEEP_DRAFTS = Duration.ofHours(1);
  private static final Duration KEEP_UNUSED = Duration.ofDays(7);

  /** Fills a bare repository, which has the commit {@code base} unless that is null. */
  @FunctionalInterface
  interface Download {
    void into(Path folder, @Nullable String base) throws GitException;
  }

  private final Path root;
  private final Path folder;

  /** {@code root} holds the copies of all repositories. */
  public CommitStore(Path root, String url) {
    this.root = root;
    this.folder = root.resolve(hash(url));
  }

  private static String hash(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 32);
  }

  /**
   * The commit's files, as paths below {@code name}.
   *
   * @throws DamagedCopyException also from the tree's methods
   */
  public CommitTree open(String commit, Path name) {
    try {
      PackChecksums.verify(packsOf(commit));
    } catch (IOException damage) {
      throw new DamagedCopyException(damage);
    }
    return CommitTree.open(folder.resolve(commit), commit, name);
  }

  private List<File> packsOf(String commit) {
    return entries(folder.resolve(commit).resolve(PACKS));
  }

  /** Call it on the thread that fetches, so that {@link #open} finds this work done. */
  boolean isIntact(String commit) {
    List<File> packs = packsOf(commit);
    try {
      PackChecksums.verify(packs);
      return !packs.isEmpty();
    } catch (IOException damage) {
      LOG.warn("the copy of commit {} is damaged: {}", commit, Disk.cause(damage));
      return false;
    }
  }

  public boolean has(String commit) {
    return GitSettings.isCommit(commit) && Files.isDirectory(folder.resolve(commit));
  }

  /** {@code base} is a commit whose copy may be built on. */
  void add(String commit, @Nullable String base, long maxBytes, Download download)
      throws GitException {
    if (base != null && isWorthReusing(base, maxBytes)) {
      try {
        build(commit, base, download);
        return;
      } catch (GitException.LargeDeltas tooLarge) {
        LOG.debug("a large file has changed; downloading all of {}", commit, tooLarge);
      } catch (GitException.Refused refused) {
        throw refused;
      } catch (GitException error) {
        LOG.debug("the copy of {} may be damaged; downloading all of {}", base, commit, error);
      }
    }
    build(commit, null, download);
  }

  private boolean isWorthReusing(String base, long maxBytes) {
    List<File> packs = packsOf(base);
    return packs.size() < MAX_PACK_FILES
        && packs.stream().mapToLong(File::length).sum() < maxBytes / 2
        && isIntact(base);
  }

  private void build(String commit, @Nullable String base, Download download) throws GitException {
    Path draft = newDraft();
    try {
      // Only the owner may read it, as a repository can hold Secrets.
      draft = Files.createTempDirectory(Files.createDirectories(folder), DRAFT);
      Files.createDirectories(draft.resolve(PACKS));
      Files.createDirectories(draft.resolve("refs"));
      Files.writeString(draft.resolve("HEAD"), "ref: refs/heads/none\n");
      if (base != null) {
        for (File pack : packsOf(base)) {
          Files.createLink(draft.resolve(PACKS).resolve(pack.getName()), pack.toPath());
        }
        Files.writeString(draft.resolve("shallow"), base + "\n");
      }
      download.into(draft, base);
      PackChecksums.verify(entries(draft.resolve(PACKS)));
      Files.move(draft, folder.resolve(commit), StandardCopyOption.ATOMIC_MOVE);
    } catch (GitException error) {
      throw error;
    } catch (IOException | UnsupportedOperationException error) {
      // Another process may have been quicker.
      if (!has(commit)) {
        String cause = error instanceof IOException io ? Disk.cause(io) : "it has no hard links";
        throw new GitException(folder + " cannot be written: " + cause);
      }
    } finally {
      delete(draft);
    }
  }

  private Path newDraft() {
    return folder.resolve(DRAFT + UUID.randomUUID());
  }

  void remove(String commit) {
    try {
      delete(Files.move(folder.resolve(commit), newDraft(), StandardCopyOption.ATOMIC_MOVE));
    } catch (IOException goneOrReadOnly) {
      LOG.debug("the copy of {} was not removed", commit, goneOrReadOnly);
    }
  }

  /** Notes that the ref is at this commit now, for other processes and for the next start. */
  void confirm(String ref, String commit) {
    try {
      Disk.replace(fileOf(ref), commit.getBytes(UTF_8));
    } catch (IOException error) {
      LOG.debug("the commit of {} was not noted", ref, error);
    }
  }

  Optional<Instant> confirmedAt(String ref) {
    long time = fileOf(ref).toFile().lastModified();
    return time == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(time));
  }

  @Nullable String confirmedCommit(String ref) {
    String commit = commitIn(fileOf(ref));
    return has(commit) ? commit : null;
  }

  private Path fileOf(String ref) {
    return folder.resolve(REF + hash(ref));
  }

  private static String commitIn(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException missingOrDamaged) {
      return "";
    }
  }

  /**
   * Keeps the commits in use, those at which some process last saw a ref, and the latest other one,
   * which a process may just be reading. Removes what nobody has followed for a week.
   *
   * @param followed the URLs that this process follows, though their servers may be down
   */
  void prune(Set<String> inUse, Set<String> followed) {
    Set<String> kept = new HashSet<>(inUse);
    for (File entry : entries(folder)) {
      boolean isRef = entry.getName().startsWith(REF);
      if (isOlder(entry, isRef ? KEEP_UNUSED : KEEP_DRAFTS)
          && !GitSettings.isCommit(entry.getName())) {
        delete(entry.toPath());
      } else if (isRef) {
        kept.add(commitIn(entry.toPath()));
      }
    }
    entries(folder).stream()
        .filter(entry -> GitSettings.isCommit(entry.getName()) && !kept.contains(entry.getName()))
        .map(entry -> new Copy(entry.getName(), entry.lastModified()))
        .sorted(Comparator.comparingLong(Copy::modified).reversed())
        .skip(1)
        .forEach(copy -> remove(copy.commit));
    List<String> others = followed.stream().map(CommitStore::hash).toList();
    entries(root).stream()
        .filter(entry -> entry.getName().matches("[0-9a-f]{32}"))
        .filter(entry -> !others.contains(entry.getName()) && isOlder(entry, KEEP_UNUSED))
        .forEach(entry -> delete(entry.toPath()));
  }

  private record Copy(String commit, long modified) {}

  private static boolean isOlder(File file, Duration age) {
    long modified = file.lastModified();
    return modified > 0 && Instant.ofEpochMilli(modified).plus(age).isBefore(Instant.now());
  }

  private static List<File> entries(Path folder) {
    return Stream.ofNullable(folder.toFile().listFiles()).flatMap(Stream::of).toList();
  }

  static void delete(Path path) {
    try {
      MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException goneOrReadOnly) {
      LOG.debug("{} was not removed", path, goneOrReadOnly);
    }
  }
}
