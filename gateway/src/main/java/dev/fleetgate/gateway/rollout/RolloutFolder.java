package dev.fleetgate.gateway.rollout;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.policyset.RevisionCodec;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.rollout.state.Revision;
import dev.fleetgate.gateway.rollout.state.Rollout;
import dev.fleetgate.gateway.rollout.state.RolloutJson;
import dev.fleetgate.gateway.support.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica's own copy of a rollout and its revisions, for a start without the database. */
final class RolloutFolder {
  private static final Logger LOG = LoggerFactory.getLogger(RolloutFolder.class);

  private final Path folder;
  private final Path stateFile;
  private List<Object> saved = List.of();
  private boolean failing;

  RolloutFolder(Path stateDir, PolicySetConfig set) {
    // A set's name may be too long for a file's, or differ from another only in case.
    String name =
        Hashing.sha256().hashString(RolloutStore.keyOf(set), UTF_8).toString().substring(0, 16);
    this.folder = stateDir.resolve("rollouts").resolve(name);
    this.stateFile = folder.resolve("state.json");
  }

  boolean exists() {
    return Files.exists(stateFile);
  }

  Optional<Rollout> read() {
    try {
      return text(stateFile).map(RolloutJson::read);
    } catch (IllegalArgumentException damaged) {
      LOG.warn("{} is not used: {}", stateFile, damaged.getMessage());
      return Optional.empty();
    }
  }

  Optional<String> files(Revision revision) {
    return text(fileOf(revision));
  }

  private Path fileOf(Revision revision) {
    return folder.resolve(revision.digest() + ".json");
  }

  private static Optional<String> text(Path file) {
    try {
      return Optional.of(Files.readString(file));
    } catch (IOException missing) {
      return Optional.empty();
    }
  }

  /** Writes only if something other than the counts has changed. */
  void save(Rollout rollout, Function<Revision, @Nullable SetVersion> versions) {
    List<Object> outline =
        List.of(
            rollout.settings(),
            rollout.base(),
            rollout.inForce(),
            rollout.latest(),
            rollout.phase(),
            rollout.trial().number());
    if (outline.equals(saved) && exists()) {
      return;
    }
    try {
      Set<Path> kept = Sets.newHashSet(Set.of(stateFile));
      for (Revision revision : rollout.revisionsInUse()) {
        SetVersion version = versions.apply(revision);
        if (kept.add(fileOf(revision))
            && version != null
            && (saved.isEmpty() || !Files.exists(fileOf(revision)))) {
          Disk.replace(fileOf(revision), RevisionCodec.encode(version).getBytes(UTF_8));
        }
      }
      Disk.replace(stateFile, RolloutJson.write(rollout).getBytes(UTF_8));
      deleteAllBut(kept);
      saved = outline;
      failing = false;
    } catch (IOException error) {
      warn(error);
    }
  }

  void delete() {
    try {
      if (Files.exists(folder)) {
        deleteAllBut(Set.of());
        Files.delete(folder);
      }
    } catch (IOException error) {
      warn(error);
    }
  }

  private void deleteAllBut(Set<Path> kept) throws IOException {
    for (Path file : Disk.list(folder)) {
      if (!kept.contains(file)) {
        Files.deleteIfExists(file);
      }
    }
  }

  private void warn(IOException error) {
    if (!failing) {
      LOG.warn("cannot keep a rollout's revisions in {}: {}", folder, Disk.cause(error));
    }
    failing = true;
  }
}
