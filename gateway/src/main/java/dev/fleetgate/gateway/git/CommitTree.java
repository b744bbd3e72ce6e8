package dev.fleetgate.gateway.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.support.files.FileTree;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jgit.errors.LargeObjectException;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;
import org.jspecify.annotations.Nullable;

/**
 * The files of one commit, read from Git's objects. Nothing is checked out, and its paths are only
 * names, so no link can reach a file of this machine. For one thread.
 */
public final class CommitTree implements FileTree, AutoCloseable {
  private static final int MAX_LINKS = 40;
  private static final int MAX_LINK_BYTES = 4096;
  private static final int MAX_DEPTH = 100;

  /** Of all folders that are read. Hidden entries count too, as they take memory. */
  private static final int MAX_FOLDER_BYTES = 8 << 20;

  private static final byte[] LFS_POINTER =
      "version https://git-lfs.github.com/spec/".getBytes(UTF_8);
  private static final String LEAVES = "leads out of the repository";

  private record Entry(FileMode mode, ObjectId id) {
    boolean is(int type) {
      return (mode.getBits() & FileMode.TYPE_MASK) == type;
    }
  }

  /** An entry, with the folders that really hold it. */
  private record Node(@Nullable Node parent, String name, Entry entry, int depth) {
    Path path() {
      return parent == null ? Path.of(name) : parent.path().resolve(name);
    }
  }

  private final Repository repository;
  private final ObjectReader objects;
  private final Node root;
  private final Instant committed;
  private final Map<ObjectId, Map<String, Entry>> folders = new HashMap<>();
  private int folderBytes;

  private CommitTree(Repository repository, RevCommit commit, Path name) {
    this.repository = repository;
    this.objects = repository.newObjectReader();
    this.root = new Node(null, name.toString(), new Entry(FileMode.TREE, commit.getTree()), 0);
    this.committed = Instant.ofEpochSecond(Integer.toUnsignedLong(commit.getCommitTime()));
  }

  static CommitTree open(Path folder, String commit, Path name) {
    IsolatedSystemReader.install();
    Repository repository = null;
    try {
      repository =
          new FileRepositoryBuilder()
              .setGitDir(folder.toFile())
              .setBare()
              .setMustExist(true)
              .build();
      try (RevWalk walk = new RevWalk(repository)) {
        return new CommitTree(repository, walk.parseCommit(ObjectId.fromString(commit)), name);
      }
    } catch (IOException | RuntimeException error) {
      if (repository != null) {
        repository.close();
      }
      throw new DamagedCopyException(error);
    }
  }

  public Instant committed() {
    return committed;
  }

  /** Resolves a path as a kernel would. A {@link GitException} is an obstacle. */
  private Node find(Path path, boolean followLast) throws IOException {
    if (!path.startsWith(root.name)) {
      throw new GitException(LEAVES);
    }
    Deque<String> left = new ArrayDeque<>();
    path.forEach(part -> left.add(part.toString()));
    left.removeFirst();
    Node node = root;
    int links = 0;
    while (!left.isEmpty()) {
      Node next = child(node, left.removeFirst());
      if (!next.entry.is(FileMode.TYPE_SYMLINK) || (left.isEmpty() && !followLast)) {
        node = next;
      } else if (++links > MAX_LINKS) {
        throw new IOException("too many levels of symbolic links");
      } else {
        Lists.reverse(targetOf(next.entry)).forEach(left::addFirst);
      }
    }
    return node;
  }

  private Node child(Node folder, String name) throws IOException {
    Entry entry = folder.entry.is(FileMode.TYPE_TREE) ? entriesOf(folder).get(name) : null;
    if (folder.entry.is(FileMode.TYPE_TREE) && name.equals(".")) {
      return folder;
    }
    if (folder.entry.is(FileMode.TYPE_TREE) && name.equals("..")) {
      return Optional.ofNullable(folder.parent).orElseThrow(() -> new GitException(LEAVES));
    }
    if (entry == null) {
      throw new NoSuchFileException(name);
    }
    if (entry.is(FileMode.TYPE_GITLINK)) {
      throw new GitException(
          "needs the submodule \"%s\", and submodules are not fetched; exclude it, or make its repository a policy set"
              .formatted(name));
    }
    if (folder.depth == MAX_DEPTH) {
      throw new GitException("lies more than " + MAX_DEPTH + " folders deep");
    }
    return new Node(folder, name, entry, folder.depth + 1);
  }

  private List<String> targetOf(Entry link) throws IOException {
    byte[] content = load(link.id, Constants.OBJ_BLOB, MAX_LINK_BYTES);
    String target = content == null ? "/" : new String(content, UTF_8);
    if (target.startsWith("/")) {
      throw new GitException(LEAVES);
    }
    return Splitter.on('/').omitEmptyStrings().splitToList(target);
  }

  private Map<String, Entry> entriesOf(Node folder) throws IOException {
    Map<String, Entry> entries = folders.get(folder.entry.id);
    if (entries == null) {
      byte[] content = load(folder.entry.id, Constants.OBJ_TREE, MAX_FOLDER_BYTES - folderBytes);
      if (content == null) {
        throw new GitException("is among folders with too many entries");
      }
      entries = new HashMap<>();
      CanonicalTreeParser tree = new CanonicalTreeParser();
      for (tree.reset(content); !tree.eof(); tree.next(1)) {
        String name = tree.getEntryPathString();
        // JGit reads a name that is not UTF-8 as Latin-1, so one file could hide another.
        if (entries.put(name, new Entry(tree.getEntryFileMode(), tree.getEntryObjectId()))
            != null) {
          throw new GitException("is in a folder with two files whose names read as " + name);
        }
      }
      folderBytes += content.length;
      folders.put(folder.entry.id, entries);
    }
    return entries;
  }

  /** Null if it is larger. JGit does not check that what it reads is what the name says. */
  private byte @Nullable [] load(ObjectId id, int type, int maxBytes) {
    try (ObjectInserter.Formatter names = new ObjectInserter.Formatter()) {
      if (objects.getObjectSize(id, type) > maxBytes) {
        return null;
      }
      byte[] content = objects.open(id, type).getCachedBytes(maxBytes);
      if (!names.idFor(type, content).equals(id)) {
        throw new IOException("object " + id.name() + " has other content");
      }
      return content;
    } catch (IOException | LargeObjectException error) {
      throw new DamagedCopyException(error);
    }
  }

  @Override
  public EntryType typeOf(Path path) {
    try {
      return find(path, true).entry.is(FileMode.TYPE_TREE) ? EntryType.FOLDER : EntryType.FILE;
    } catch (IOException error) {
      return EntryType.MISSING;
    }
  }

  @Override
  public Optional<String> obstacle(Path path) {
    try {
      find(path, true);
      return Optional.empty();
    } catch (IOException error) {
      return error instanceof GitException
          ? Optional.of(requireNonNull(error.getMessage()))
          : Optional.empty();
    }
  }

  @Override
  public boolean isLink(Path path) {
    try {
      return find(path, false).entry.is(FileMode.TYPE_SYMLINK);
    } catch (IOException error) {
      return false;
    }
  }

  @Override
  public Path realPath(Path path) throws IOException {
    return find(path, true).path();
  }

  @Override
  public List<Path> list(Path folder) throws IOException {
    try {
      return entriesOf(find(folder, true)).keySet().stream()
          .filter(name -> !name.startsWith("."))
          .map(folder::resolve)
          .sorted()
          .toList();
    } catch (InvalidPathException error) {
      throw new IOException("a file's name needs a locale with UTF-8; set LANG=C.UTF-8", error);
    }
  }

  @Override
  public long size(Path file) {
    ObjectId id;
    try {
      id = find(file, true).entry.id;
    } catch (IOException reportedWhenRead) {
      return 0;
    }
    try {
      return objects.getObjectSize(id, Constants.OBJ_BLOB);
    } catch (IOException error) {
      throw new DamagedCopyException(error);
    }
  }

  @Override
  public @Nullable SourceFile read(Path file, Problems problems) {
    try {
      byte[] content = load(find(file, true).entry.id, Constants.OBJ_BLOB, SourceFile.MAX_BYTES);
      if (content == null) {
        problems.error(Location.of(file), Disk.TOO_LARGE);
      } else if (Arrays.mismatch(content, LFS_POINTER) == LFS_POINTER.length) {
        problems.error(
            Location.of(file),
            "is stored in Git LFS, which is not fetched; commit the file itself");
      } else {
        return new SourceFile(file.toString(), content);
      }
    } catch (IOException error) {
      problems.error(Location.of(file), "cannot be read: " + Disk.cause(error));
    }
    return null;
  }

  /** A commit never changes. */
  @Override
  public void watch(Path path) {}

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public void close() {
    objects.close();
    repository.close();
  }
}
