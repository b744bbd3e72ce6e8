package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.FileTree;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.support.files.KustomizationBuilder;
import dev.fleetgate.gateway.support.files.ManifestFiles;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the paths given on a command line, where {@code -} is standard input. */
final class InputFiles {
  private static final Path STDIN = Path.of("-");

  private InputFiles() {}

  static String nameOf(Path path) {
    return path.equals(STDIN) ? "<stdin>" : path.toString();
  }

  static List<SourceFile> read(List<Path> paths, Problems problems)
      throws IOException, CannotRunException {
    return read(paths, FileFilter.ALL, null, problems);
  }

  static List<SourceFile> read(
      List<Path> paths,
      FileFilter filter,
      @Nullable KustomizationBuilder builder,
      Problems problems)
      throws IOException, CannotRunException {
    List<SourceFile> files = new ArrayList<>();
    // Two overlays give one file of their base with different content.
    Set<Map.Entry<String, ByteBuffer>> seen = new HashSet<>();
    for (Path path : paths) {
      if (path.equals(STDIN)) {
        Optional.ofNullable(Disk.read(nameOf(path), System.in, problems)).ifPresent(files::add);
      } else if (!Files.exists(path)) {
        throw new CannotRunException(path + ": no such file or folder");
      } else {
        ManifestFiles.gather(path, filter, FileTree.onDisk(new FileWatch()), builder, problems)
            .stream()
            .filter(file -> seen.add(Map.entry(file.name(), ByteBuffer.wrap(file.content()))))
            .forEach(files::add);
      }
    }
    return files;
  }
}
