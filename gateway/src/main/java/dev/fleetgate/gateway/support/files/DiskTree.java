package dev.fleetgate.gateway.support.files;

import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The files on disk. */
record DiskTree(FileWatch changes) implements FileTree {
  @Override
  public EntryType typeOf(Path path) {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      if (file.isDirectory()) {
        return EntryType.FOLDER;
      }
      return file.isRegularFile() ? EntryType.FILE : EntryType.OTHER;
    } catch (IOException reportedWhenRead) {
      return EntryType.MISSING;
    }
  }

  @Override
  public boolean isLink(Path path) {
    return Files.isSymbolicLink(path);
  }

  @Override
  public Path realPath(Path path) throws IOException {
    return path.toRealPath();
  }

  @Override
  public List<Path> list(Path folder) throws IOException {
    return Disk.list(folder);
  }

  @Override
  public long size(Path file) {
    return file.toFile().length();
  }

  @Override
  public @Nullable SourceFile read(Path file, Problems problems) {
    return Disk.read(file, problems);
  }

  @Override
  public void watch(Path path) {
    changes.add(path);
  }

  @Override
  public Optional<String> obstacle(Path path) {
    return Optional.empty();
  }

  @Override
  public boolean isRemote() {
    return false;
  }
}
