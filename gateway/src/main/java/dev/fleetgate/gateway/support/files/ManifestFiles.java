package dev.fleetgate.gateway.support.files;

import dev.fleetgate.gateway.support.files.FileTree.EntryType;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the YAML and JSON files at a path: a file, a folder with all below it, or a
 * kustomization.
 */
public final class ManifestFiles {
  private static final Pattern MANIFEST = Pattern.compile("(?i).*\\.(ya?ml|json)");
  private static final Path HIDDEN_TEST = Path.of(".kyverno-test", "kyverno-test.yaml");
  private static final String LEAVES = "leads out of the folder of a tenant's policy set";
  private static final Limit OF_TENANT = new Limit("a tenant's policy set", 10_000, 16 << 20);
  private static final Limit OF_REMOTE = new Limit("a policy set from Git", 100_000, 128 << 20);
  private static final Limit NONE = new Limit("", Integer.MAX_VALUE, Long.MAX_VALUE);

  private record Limit(String subject, int entries, long bytes) {}

  private final Path root;
  private final boolean confined;
  private final FileFilter filter;
  private final FileTree tree;
  private final Limit limit;
  private final @Nullable KustomizationBuilder builder;
  private final Problems problems;
  private final List<Path> toBuild = new ArrayList<>();
  private final List<SourceFile> files = new ArrayList<>();
  private final Set<Path> visited = new HashSet<>();
  private final Set<Path> kustomized = new LinkedHashSet<>();
  private int entriesSeen;
  private long bytesSeen;

  private ManifestFiles(
      Path root,
      boolean confined,
      FileFilter filter,
      FileTree tree,
      @Nullable KustomizationBuilder builder,
      Problems problems) {
    this.builder = builder;
    this.root = root;
    this.confined = confined;
    this.filter = filter;
    this.tree = tree;
    this.limit = confined ? OF_TENANT : tree.isRemote() ? OF_REMOTE : NONE;
    this.problems = problems;
  }

  /** Everything that the result depends on is added to {@code watch} before it is read. */
  public static List<SourceFile> gather(
      Path root, FileFilter filter, FileWatch watch, Problems problems) {
    return gather(root, filter, FileTree.onDisk(watch), problems);
  }

  public static List<SourceFile> gather(
      Path root, FileFilter filter, FileTree tree, Problems problems) {
    return gather(root, filter, tree, null, problems);
  }

  /** Without a builder, a kustomization may only list local resources. */
  public static List<SourceFile> gather(
      Path root,
      FileFilter filter,
      FileTree tree,
      @Nullable KustomizationBuilder builder,
      Problems problems) {
    return new ManifestFiles(root, false, filter, tree, builder, problems).gather();
  }

  /**
   * As {@link #gather}, but these are errors: a link or a kustomization that leads out of the root,
   * a pipe or a device, and more files or bytes than a tenant may have.
   */
  public static List<SourceFile> gatherConfined(
      Path root,
      FileFilter filter,
      FileTree tree,
      @Nullable KustomizationBuilder builder,
      Problems problems) {
    return new ManifestFiles(root, true, filter, tree, builder, problems).gather();
  }

  private List<SourceFile> gather() {
    tree.watch(root);
    visit(root, true);
    if (builder != null && !isTooLarge()) {
      add(builder.build(toBuild, new BuildInputs(), problems));
    }
    if (isTooLarge()) {
      problems.error(
          Location.of(root),
          "is too large: %s may have %d files and folders, and %d MiB"
              .formatted(limit.subject, limit.entries, limit.bytes >> 20));
      return List.of();
    }
    kustomized.forEach(this::warnOfUnlisted);
    return files;
  }

  private void add(KustomizationBuilder.Built built) {
    files.removeIf(file -> isAmong(built.used(), Path.of(file.name())));
    files.addAll(built.files());
    visited.addAll(built.used());
  }

  private boolean isAmong(Set<Path> realPaths, Path file) {
    try {
      return realPaths.contains(tree.realPath(file));
    } catch (IOException removedMeanwhile) {
      return false;
    }
  }

  private boolean isTooLarge() {
    return entriesSeen > limit.entries || bytesSeen > limit.bytes;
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
    Optional<String> obstacle = tree.obstacle(path);
    EntryType type = tree.typeOf(path);
    try {
      if (obstacle.isPresent()) {
        // It may stand for a folder of policies, so only an exclusion lets it pass.
        if (path.equals(root) || !excludes(path)) {
          problems.error(Location.of(path), obstacle.get());
        }
      } else if (confined && !tree.realPath(path).startsWith(tree.realPath(root))) {
        problems.error(Location.of(path), LEAVES);
      } else if (type == EntryType.FOLDER) {
        // A link can lead to one folder twice, or back to its parent.
        if (visited.add(tree.realPath(path))) {
          visitFolder(path);
        }
      } else if (confined && type == EntryType.OTHER) {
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
    List<Path> entries = tree.list(folder);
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
    tree.watch(test);
    if (tree.typeOf(test) == EntryType.FILE) {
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
    } else if (file.equals(root) && tree.typeOf(file) == EntryType.OTHER) {
      // A pipe, as in check <(kustomize build), has no real path.
      read(file);
    } else if (visited.add(tree.realPath(file))) {
      read(file);
    }
  }

  /** False if the file makes the set too large. */
  private boolean hasRoomFor(Path file) {
    long size = tree.size(file);
    // A file that is too large by itself is not read, and gets an error with its name.
    bytesSeen += confined || size <= SourceFile.MAX_BYTES ? size : 0;
    return !isTooLarge();
  }

  private void read(Path file) {
    SourceFile source = hasRoomFor(file) ? tree.read(file, problems) : null;
    if (source != null) {
      files.add(source);
    }
  }

  private void follow(Path kustomization) throws IOException {
    if (!visited.add(tree.realPath(kustomization))) {
      return;
    }
    if (builder != null) {
      toBuild.add(kustomization);
    } else if (hasRoomFor(kustomization)) {
      for (Path resource : Kustomization.resources(kustomization, tree, problems)) {
        tree.watch(resource);
        visit(resource, true);
      }
    }
  }

  private void warnOfUnlisted(Path folder) {
    try {
      for (Path entry : tree.list(folder)) {
        if (tree.typeOf(entry) != EntryType.MISSING
            && !visited.contains(tree.realPath(entry))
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
    Path real = tree.realPath(entry);
    boolean holds =
        tree.typeOf(real) == EntryType.FOLDER
            && visited.stream().anyMatch(path -> path.startsWith(real));
    if (holds && !tree.isLink(entry)) {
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

  private final class BuildInputs implements KustomizationBuilder.Inputs {
    @Override
    public FileTree tree() {
      return tree;
    }

    @Override
    public Optional<String> refusal(Path path) {
      // A tenant must not even learn whether a file outside its folder exists.
      if (confined && relative(path).startsWith("..")) {
        return Optional.of(LEAVES);
      }
      tree.watch(path);
      return tree.obstacle(path).or(() -> whyUnreadable(path));
    }

    private Optional<String> whyUnreadable(Path path) {
      try {
        Path real = tree.realPath(path);
        if (confined && !real.startsWith(tree.realPath(root))) {
          return Optional.of(LEAVES);
        }
        return tree.typeOf(path) == EntryType.OTHER
            ? Optional.of("is not a regular file")
            : Optional.empty();
      } catch (IOException error) {
        return Optional.of(
            "cannot be read: " + Disk.cause(error) + "; a build fetches nothing remote");
      }
    }

    @Override
    public Optional<Path> kustomizationIn(Path folder) throws IOException {
      return tree.list(folder).stream().filter(Kustomization::isKustomization).findFirst();
    }

    @Override
    public @Nullable SourceFile read(Path file) {
      entriesSeen++;
      return hasRoomFor(file) ? tree.read(file, problems) : null;
    }

    @Override
    public boolean selects(Path kustomization, Path file) {
      // An overlay that is included brings its bases along.
      return accepts(file) || (accepts(kustomization) && !excludes(file));
    }
  }
}
