package dev.fleetgate.gateway.support.files;

import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The files that {@link ManifestFiles} reads: those on disk, or those of a commit. All methods but
 * {@link #isLink} follow links.
 */
public interface FileTree {
  /** What a path leads to. */
  enum EntryType {
    FOLDER,
    FILE,
    OTHER,
    MISSING
  }

  /** Everything that a result depends on is added to {@code watch} before it is read. */
  static FileTree onDisk(FileWatch watch) {
    return new DiskTree(watch);
  }

  EntryType typeOf(Path path);

  boolean isLink(Path path);

  Path realPath(Path path) throws IOException;

  /** As {@link Disk#list}. */
  List<Path> list(Path folder) throws IOException;

  long size(Path file);

  /** Null after reporting why it cannot be read. */
  @Nullable SourceFile read(Path file, Problems problems);

  /** Says that the result depends on this path. */
  void watch(Path path);

  /** Why nobody can tell what is at this path, as with a submodule. */
  Optional<String> obstacle(Path path);

  /** Whether the files come from elsewhere, so that their number and size need a limit. */
  boolean isRemote();
}
