package dev.fleetgate.gateway.config;

import com.google.common.base.Ascii;
import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.source.Field;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code git} key of a policy set.
 *
 * @param ref a branch, a tag, a full ref, {@code HEAD} or a commit
 */
public record GitSettings(GitRemote remote, String ref, Duration interval) {
  private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(30);
  private static final Duration MIN_INTERVAL = Duration.ofMillis(100);
  private static final Pattern COMMIT = Pattern.compile("[0-9a-fA-F]{40}");

  /** What {@code git check-ref-format} refuses. */
  private static final Pattern NOT_IN_REF =
      Pattern.compile("[\\p{Cntrl} ~^:?*\\[\\\\]|\\.\\.|@\\{|//|^[/.]|/\\.|[/.]$|\\.lock(/|$)");

  /** Null after an error in the URL. */
  static @Nullable GitSettings read(Field git, Folder folder) {
    git.keys(
        Stream.concat(GitRemote.KEYS.stream(), Stream.of("ref", "interval"))
            .toArray(String[]::new));
    String ref = git.has("ref") ? git.get("ref").requiredString() : "HEAD";
    if (NOT_IN_REF.matcher(ref).find()) {
      git.get("ref").error("must be the name of a branch or a tag, or a commit's 40 digits");
    }
    Duration interval = Durations.read(git.get("interval"), DEFAULT_INTERVAL);
    if (interval.compareTo(MIN_INTERVAL) < 0) {
      git.get("interval").error("must be at least " + MIN_INTERVAL.toMillis() + "ms");
    }
    GitRemote remote = GitRemote.read(git, folder);
    return remote == null
        ? null
        : new GitSettings(remote, isCommit(ref) ? Ascii.toLowerCase(ref) : ref, interval);
  }

  public static boolean isCommit(String ref) {
    return COMMIT.matcher(ref).matches();
  }

  /** The name of a path inside the repository, such as {@code policies.git/fleet}. */
  @Nullable Path nameOf(Field path) {
    try {
      Path root = Path.of(remote.name());
      Path inside = Path.of(path.string().replaceFirst("^/+", "")).normalize();
      if (!inside.startsWith("..")) {
        return root.resolve(inside);
      }
      path.error("leads out of the repository");
    } catch (InvalidPathException error) {
      path.error("is not a path: " + error.getReason());
    }
    return null;
  }
}
