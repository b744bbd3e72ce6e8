package dev.fleetgate.gateway.support.files;

import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Gathers the YAML and JSON files at a path: a file, a folder with all below it, or a
 * kustomization.
 */
public final class ManifestFiles {
  private static final Pattern MANIFEST = Pattern.compile("(?i).*\\.(ya?ml|json)");
  private static final Path HIDDEN_TEST = Path.of(".kyverno-test", "kyverno-test.yaml");
  private static final int MAX_TENANT_ENTRIES = 10_000;
  private static final long MAX_TENANT_BYTES = 16 << 20;

  private final Path root;
  private final boolean confined;
  private final FileFilter filter;
  private final FileWatch watch;
  private final Problems problems;
  private final List<SourceFile> files = new ArrayList<>();
  private final Set<Path> visited = new HashSet<>();
  private final Set<Path> kustomized = new LinkedHashSet<>();
  private int entriesSeen;
  private long bytesSeen;

  private ManifestFiles(
      Path root, boolean confined, FileFilter filter, FileWatch watch, Problems problems) {
    this.root = root;
    this.confined = confined;
    this.filter = filter;
    this.watch = watch;
    this.problems = problems;
  }

  /** Everything that the result depends on is added to {@code watch} before it is read. */
  public static List<SourceFile> gather(
      Path root, FileFilter filter, FileWatch watch, Problems problems) {
    return new ManifestFiles(root, false, filter, watch, problems).gather();
  }

  /**
   * As {@link #gather}, but these are errors: a link or a kustomization that leads out of the root,
   * a pipe or a device, and more files or bytes than a tenant may have.
   */
  public static List<SourceFile> gatherConfined(
      Path root, FileFilter filter, FileWatch watch, Problems problems) {
    return new ManifestFiles(root, true, filter, watch, problems).gather();
  }

  private List<SourceFile> gather() {
    watch.add(root);
    visit(root, true);
    if (isTooLarge()) {
      problems.error(
          Location.of(root),
          "is too large: a tenant's policy set may have %d files and folders, and %d MiB"
              .formatted(MAX_TENANT_ENTRIES, MAX_TENANT_BYTES >> 20));
      return List.of();
    }
    kustomized.forEach(this::warnOfUnlisted);
    return files;
  }

  private boolean isTooLarge() {
    return confined && (entriesSeen > MAX_TENANT_ENTRIES || bytesSeen > MAX_TENANT_BYTES);
  }

  /** Every YAML and JSON file below a path, whatever its kustomizations list. */
  public static List<SourceFile> gatherAll(Path root, Problems problems) {
    PathMatcher kustomizations = Kustomization::isKustomization;
    return gather(
        root, new FileFilter(List.of(), List.of(kustomizations), true), new FileWatch(), problems);
  }

  /** A file that is {@code named} explicitly is read whatever its extension. */
  private void visit(Path path, boolean named) {
    entriesSeen++;
    if (isTooLarge()) {
      return;
    }
    try {
      if (confined && !path.toRealPath().startsWith(root.toRealPath())) {
        problems.error(Location.of(path), "leads out of the folder of a tenant's policy set");
      } else if (Files.isDirectory(path)) {
        // A link can lead to one folder twice, or back to its parent.
        if (visited.add(path.toRealPath())) {
          visitFolder(path);
        }
      } else if (confined && Files.readAttributes(path, BasicFileAttributes.class).isOther()) {
        // Reading a pipe would never end.
        problems.error(Location.of(path), "is not a regular file");
      } else if (Kustomization.isKustomization(path)) {
        follow(path);
      } else if (path.equals(root) || accepts(path)) {
        visitFile(path, named);
      }
    } catch (IOException error) {
      problems.error(Location.of(path), "cannot be read: " + Disk.cause(error));
    }
  }

  private void visitFolder(Path folder) throws IOException {
    List<Path> entries = Disk.list(folder);
    Optional<Path> kustomization =
        entries.stream()
            .filter(entry -> Kustomization.isKustomization(entry) && !excludes(entry))
            .findFirst();
    if (kustomization.isPresent()) {
      kustomized.add(folder);
      visit(kustomization.get(), true);
    } else {
      entries.stream()
          .filter(entry -> !Kustomization.isKustomization(entry))
          .forEach(entry -> visit(entry, false));
      if (filter.hiddenTests()) {
        visitHiddenTest(folder.resolve(HIDDEN_TEST));
      }
    }
  }

  private void visitHiddenTest(Path test) {
    watch.add(test);
    if (Files.isRegularFile(test)) {
      visit(test, true);
    }
  }

  /** Whether it is the one file that {@link FileFilter#hiddenTests} picks in a hidden folder. */
  public static boolean isHiddenTest(Path file) {
    return file.endsWith(HIDDEN_TEST);
  }

  private void visitFile(Path file, boolean named) throws IOException {
    if (!named && !MANIFEST.matcher(file.toString()).matches()) {
      problems.warn(Location.of(file), "not used: only .yaml, .yml and .json files are read");
    } else if (!Files.isRegularFile(file) && file.equals(root) && Files.exists(file)) {
      // A pipe, as in check <(kustomize build), has no real path.
      read(file);
    } else if (visited.add(file.toRealPath())) {
      read(file);
    }
  }

  /** False if the file makes a tenant's set too large. */
  private boolean hasRoomFor(Path file) {
    bytesSeen += file.toFile().length();
    return !isTooLarge();
  }

  private void read(Path file) {
    SourceFile source = hasRoomFor(file) ? Disk.read(file, problems) : null;
    if (source != null) {
      files.add(source);
    }
  }

  private void follow(Path kustomization) throws IOException {
    if (visited.add(kustomization.toRealPath()) && hasRoomFor(kustomization)) {
      for (Path resource : Kustomization.resources(kustomization, problems)) {
        watch.add(resource);
        visit(resource, true);
      }
    }
  }

  private void warnOfUnlisted(Path folder) {
    try {
      for (Path entry : Disk.list(folder)) {
        if (Files.exists(entry)
            && !visited.contains(entry.toRealPath())
            && !excludes(entry)
            && !holdsVisited(entry)) {
          problems.warn(
              Location.of(entry), "not used: the kustomization beside it does not list it");
        }
      }
    } catch (IOException error) {
      problems.error(Location.of(folder), "cannot be read: " + Disk.cause(error));
    }
  }

  private boolean holdsVisited(Path entry) throws IOException {
    Path real = entry.toRealPath();
    boolean holds =
        Files.isDirectory(real) && visited.stream().anyMatch(path -> path.startsWith(real));
    if (holds && !Files.isSymbolicLink(entry)) {
      warnOfUnlisted(entry);
    }
    return holds;
  }

  private boolean accepts(Path path) {
    return filter.accepts(relative(path));
  }

  private boolean excludes(Path path) {
    return !new FileFilter(List.of(), filter.exclude()).accepts(relative(path));
  }

  private Path relative(Path path) {
    return root.toAbsolutePath().normalize().relativize(path.toAbsolutePath().normalize());
  }
}
