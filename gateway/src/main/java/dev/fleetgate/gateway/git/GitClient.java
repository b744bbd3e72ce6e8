package dev.fleetgate.gateway.git;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import dev.fleetgate.gateway.config.GitRemote;
import dev.fleetgate.gateway.config.GitSettings;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.files.Disk;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.eclipse.jgit.errors.IncorrectObjectTypeException;
import org.eclipse.jgit.errors.MissingObjectException;
import org.eclipse.jgit.errors.NoRemoteRepositoryException;
import org.eclipse.jgit.errors.TransportException;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectIdRef;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.transport.FetchConnection;
import org.eclipse.jgit.transport.SshTransport;
import org.eclipse.jgit.transport.TagOpt;
import org.eclipse.jgit.transport.Transport;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;
import org.jspecify.annotations.Nullable;

/** Talks to one repository, until a deadline. It blocks. */
final class GitClient {
  private static final int MAX_MESSAGE = 300;

  private final GitRemote remote;
  private final GitLimits limits;
  private final Deadline deadline;

  GitClient(GitRemote remote, GitLimits limits, Deadline deadline) {
    IsolatedSystemReader.install();
    this.remote = remote;
    this.limits = limits;
    this.deadline = deadline;
  }

  /** Asks where these refs are, with one connection. */
  Map<String, Ref> list(Collection<String> refs) throws GitException {
    String[] names = refs.stream().flatMap(ref -> fullNames(ref).stream()).toArray(String[]::new);
    try (Transport transport = open(null);
        FetchConnection connection = transport.openFetch(List.of(), names)) {
      return connection.getRefsMap();
    } catch (IOException | URISyntaxException error) {
      GitException why = explained(error);
      throw why instanceof GitException.Refused
          ? new GitException("the server lists too many branches and tags; delete old ones")
          : why;
    }
  }

  private static List<String> fullNames(String ref) {
    return ref.equals(Constants.HEAD) || ref.startsWith(Constants.R_REFS)
        ? List.of(ref)
        : List.of(Constants.R_HEADS + ref, Constants.R_TAGS + ref);
  }

  /** What to ask for, to get the commit that {@code ref} names. */
  static Ref find(String ref, Map<String, Ref> listed) throws GitException {
    if (GitSettings.isCommit(ref)) {
      return new ObjectIdRef.Unpeeled(Ref.Storage.NETWORK, ref, ObjectId.fromString(ref));
    }
    List<Ref> found =
        fullNames(ref).stream()
            .map(listed::get)
            .filter(each -> each != null && each.getObjectId() != null)
            .toList();
    if (found.isEmpty()) {
      String hint = ref.matches("[0-9a-f]{7,}") ? "; a commit needs exactly 40 digits" : "";
      throw new GitException.Refused("there is no branch or tag \"" + ref + "\"" + hint);
    }
    // Git would take the tag, so whoever may push tags could get around a protected branch.
    if (found.stream().map(GitClient::commitOf).distinct().count() > 1) {
      throw new GitException.Refused(
          "\"%s\" is both a branch and a tag; write refs/heads/%s or refs/tags/%s"
              .formatted(ref, ref, ref));
    }
    return found.get(0);
  }

  static String commitOf(Ref ref) {
    return requireNonNullElse(ref.getPeeledObjectId(), ref.getObjectId()).name();
  }

  /**
   * Downloads one commit without its history.
   *
   * @param base a commit that {@code folder} has already, so that only the difference is sent
   */
  void download(Ref wanted, Path folder, @Nullable String base) throws GitException {
    try (Repository local = new DownloadRepository(folder, limits, deadline)) {
      try {
        downloadShallow(wanted, local, base);
      } catch (TransportException error) {
        if (!GitSettings.isCommit(wanted.getName())
            || base != null
            || !isRefusedWant(error, wanted)) {
          throw error;
        }
        downloadHistory(local);
      }
      requireCommit(local, commitOf(wanted));
    } catch (IOException | URISyntaxException error) {
      throw explained(error);
    }
  }

  private void downloadShallow(Ref wanted, Repository local, @Nullable String base)
      throws IOException, URISyntaxException {
    try (Transport transport = open(local)) {
      transport.setDepth(1);
      try (FetchConnection connection = transport.openFetch(List.of(), wanted.getName())) {
        Set<ObjectId> have = base == null ? Set.of() : Set.of(ObjectId.fromString(base));
        connection.fetch(NullProgressMonitor.INSTANCE, List.of(wanted), have);
      }
    }
  }

  /** Servers word this differently, and some only hang up. */
  private static boolean isRefusedWant(TransportException error, Ref wanted) {
    Throwable cause = Throwables.getRootCause(error);
    return String.valueOf(error.getMessage()).contains(wanted.getName())
        || cause instanceof EOFException;
  }

  /** Some servers give out only what a branch or a tag points to, with its history. */
  private void downloadHistory(Repository local) throws IOException, URISyntaxException {
    try (Transport transport = open(local);
        FetchConnection connection =
            transport.openFetch(List.of(), Constants.R_HEADS, Constants.R_TAGS)) {
      List<Ref> all =
          connection.getRefs().stream()
              .filter(ref -> ref.getName().matches("refs/(heads|tags)/.*"))
              .toList();
      connection.fetch(NullProgressMonitor.INSTANCE, all, Set.of());
    }
  }

  private static void requireCommit(Repository local, String commit) throws IOException {
    try (RevWalk walk = new RevWalk(local)) {
      walk.parseCommit(ObjectId.fromString(commit));
    } catch (MissingObjectException | IncorrectObjectTypeException error) {
      throw new GitException("there is no commit " + commit);
    }
  }

  private Transport open(@Nullable Repository local) throws IOException, URISyntaxException {
    if (deadline.passed()) {
      throw new GitException(limits.timedOut());
    }
    GitLimits sizes = local == null ? limits.forListing() : limits;
    URIish uri = new URIish(remote.url());
    Transport transport = local == null ? Transport.open(uri) : Transport.open(local, uri);
    transport.setTimeout((int) limits.step().toSeconds());
    transport.setTagOpt(TagOpt.NO_TAGS);
    if (remote.login() instanceof GitRemote.Http login) {
      ((TransportHttp) transport)
          .setHttpConnectionFactory(new HttpConnections(remote.url(), login, sizes, deadline));
    } else if (remote.login() instanceof GitRemote.Ssh login) {
      ((SshTransport) transport).setSshSessionFactory(new SshSessions(login, sizes, deadline));
    }
    return transport;
  }

  /** JGit wraps causes several times, and its own messages mostly repeat the URL. */
  private GitException explained(Exception error) {
    List<Throwable> causes = Throwables.getCausalChain(error);
    for (Throwable cause : causes) {
      if (cause instanceof GitException own) {
        return own;
      }
    }
    Throwable root = Throwables.getRootCause(error);
    String message =
        Objects.toString(root.getMessage(), root.getClass().getSimpleName())
            .replace(remote.url() + ": ", "");
    if (deadline.passed()) {
      message = limits.timedOut();
    } else if (root instanceof InterruptedIOException) {
      message = "the server did not answer within " + limits.step().toSeconds() + " s";
    } else if (root instanceof UnknownHostException) {
      message = "the host's name is not known: " + message;
    } else if (root instanceof FileSystemException file) {
      message = file.getFile() + ": " + Disk.cause(file);
    } else if (causes.stream().anyMatch(SSLException.class::isInstance)) {
      message = "TLS failed: " + message + "; for a private CA, set caFile";
    } else if (error instanceof NoRemoteRepositoryException) {
      message = "there is no such repository, or this login may not read it";
    }
    // A server chooses part of this text.
    return new GitException(
        Ascii.truncate(CharMatcher.javaIsoControl().replaceFrom(message, ' '), MAX_MESSAGE, "..."));
  }
}
