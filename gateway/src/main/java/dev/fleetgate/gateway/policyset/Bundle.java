package dev.fleetgate.gateway.policyset;

import dev.fleetgate.policies.model.source.SourceFile;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One revision of a policy set's files. It never changes.
 *
 * @param digest of the content and the file names; the same on every replica
 * @param commit the one that the files were checked out at, or empty
 * @param tenant it was read as a tenant's, and so must never serve a fleet's set
 * @param times null unless the files were read from a Git repository
 */
public record Bundle(
    String digest, String commit, boolean tenant, List<SourceFile> files, @Nullable Times times) {
  /**
   * The times of a commit.
   *
   * @param committed the same on every replica, but a force-push can set it back
   * @param seen when the server said that the ref is at the commit, by this replica's clock
   */
  public record Times(Instant committed, Instant seen) {}

  public Bundle {
    files = List.copyOf(files);
  }

  public Bundle(String digest, String commit, boolean tenant, List<SourceFile> files) {
    this(digest, commit, tenant, files, null);
  }

  public String revision() {
    return commit.isEmpty() ? digest : commit;
  }
}
