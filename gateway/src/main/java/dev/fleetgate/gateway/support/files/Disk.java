package dev.fleetgate.gateway.support.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and writes whole files. */
public final class Disk {
  public static final String TOO_LARGE =
      "is larger than " + (SourceFile.MAX_BYTES >> 20) + " MiB; split it";

  private static final int MAX_NAME = 200;

  private Disk() {}

  /** Null after reporting why it cannot be read. */
  public static @Nullable SourceFile read(Path path, Problems problems) {
    try (InputStream content = Files.newInputStream(path)) {
      return read(path.toString(), content, problems);
    } catch (IOException error) {
      problems.error(Location.of(path), "cannot be read: " + cause(error));
      return null;
    }
  }

  public static @Nullable SourceFile read(String name, InputStream content, Problems problems)
      throws IOException {
    byte[] bytes = content.readNBytes(SourceFile.MAX_BYTES + 1);
    if (bytes.length > SourceFile.MAX_BYTES) {
      problems.error(Location.of(name), TOO_LARGE);
      return null;
    }
    return new SourceFile(name, bytes);
  }

  /**
   * Lists a folder, sorted by name. It skips hidden entries, such as a ConfigMap's {@code ..data}.
   */
  public static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> !entry.getFileName().toString().startsWith("."))
          .sorted()
          .toList();
    } catch (UncheckedIOException error) {
      throw new IOException(error.getMessage(), error);
    }
  }

  /**
   * Replaces a file atomically, so that a crash leaves the old or the new content. Only its owner
   * can read it.
   */
  public static void replace(Path path, byte[] content) throws IOException {
    replace(path, out -> out.write(content));
  }

  /** Writes a file's content. */
  @FunctionalInterface
  public interface Content<E extends Exception> {
    void writeTo(OutputStream out) throws IOException, E;
  }

  /** As {@link #replace(Path, byte[])}, for content that is too large to hold. */
  public static <E extends Exception> void replace(Path path, Content<E> content)
      throws IOException, E {
    write(path, content, draft -> Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE));
  }

  /**
   * As {@link #replace}, for an existing file that other users may read. It keeps its owner, group
   * and mode, or stays as it is.
   */
  public static void replaceContent(Path path, byte[] content) throws IOException {
    write(
        path,
        out -> out.write(content),
        draft -> {
          copyAccess(path, draft);
          Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
        });
  }

  private static void copyAccess(Path from, Path to) throws IOException {
    PosixFileAttributeView view =
        Files.getFileAttributeView(to, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
    if (view == null) {
      return;
    }
    PosixFileAttributes wanted = Files.readAttributes(from, PosixFileAttributes.class);
    PosixFileAttributes actual = view.readAttributes();
    try {
      if (!actual.group().equals(wanted.group())) {
        view.setGroup(wanted.group());
      }
      view.setPermissions(wanted.permissions());
      if (!actual.owner().equals(wanted.owner())) {
        view.setOwner(wanted.owner());
      }
    } catch (FileSystemException refused) {
      throw new IOException(
          "this user cannot keep its mode and its owner %s:%s"
              .formatted(wanted.owner().getName(), wanted.group().getName()),
          refused);
    }
  }

  /** As {@link #replace}, but fails if the file exists, even if it appeared a moment ago. */
  public static void create(Path path, byte[] content) throws IOException {
    write(path, out -> out.write(content), draft -> link(draft, path));
  }

  /** Puts a complete draft in its place. */
  @FunctionalInterface
  private interface Placement {
    void place(Path draft) throws IOException;
  }

  private static <E extends Exception> void write(
      Path path, Content<E> content, Placement placement) throws IOException, E {
    Path folder = Files.createDirectories(requireNonNull(path.toAbsolutePath().getParent()));
    Path draft = Files.createTempFile(folder, ".", ".draft");
    try {
      try (FileOutputStream file = new FileOutputStream(draft.toFile())) {
        content.writeTo(file);
        file.getFD().sync();
      }
      placement.place(draft);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void link(Path draft, Path path) throws IOException {
    try {
      Files.createLink(path, draft);
    } catch (FileSystemException | UnsupportedOperationException existsOrNoHardLinks) {
      // This too refuses a file that exists, but checks and renames in two steps.
      Files.move(draft, path);
    }
  }

  /** Empties a file that is outdated. Unlike a replacement, this works on a full disk. */
  public static void truncate(Path path) {
    try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
      file.truncate(0).force(true);
    } catch (IOException absentOrReadOnly) {
      // The caller has reported the write that failed.
    }
  }

  public static String cause(IOException error) {
    if (error instanceof NoSuchFileException) {
      return "no such file or folder";
    }
    if (error instanceof FileAlreadyExistsException) {
      return error.getMessage() + " exists already";
    }
    return error instanceof AccessDeniedException
        ? "permission denied"
        : String.valueOf(error.getMessage());
  }

  /** Names the JSON file for a cluster. A name that may be too long for a file is hashed. */
  public static Path jsonFile(Path folder, String name) {
    return folder.resolve(
        (name.length() > MAX_NAME ? Hashing.sha256().hashString(name, UTF_8) : name) + ".json");
  }
}
