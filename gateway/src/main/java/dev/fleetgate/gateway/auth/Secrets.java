package dev.fleetgate.gateway.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.config.Auth;
import dev.fleetgate.gateway.files.Disk;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.policies.source.Documents;
import dev.fleetgate.policies.source.Location;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.SourceFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the secrets by which a caller proves itself. */
public final class Secrets {
  private Secrets() {}

  /** The current one, and during a rotation one more. Null after reporting an error. */
  public static @Nullable List<String> read(Auth.Secret auth, FileWatch watch, Problems problems) {
    watch.add(auth.file());
    SourceFile file = Disk.read(auth.file(), problems);
    String text = file == null ? null : Documents.text(file, problems);
    if (text == null) {
      return null;
    }
    List<String> lines = text.lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
    if (lines.isEmpty()
        || lines.size() > 2
        || !lines.stream().allMatch(CharMatcher.inRange('!', '~')::matchesAllOf)) {
      problems.error(
          Location.of(auth.file()),
          "must hold one token of printable ASCII characters, without spaces");
      return null;
    }
    String cluster = auth.derivedFor();
    return cluster == null ? lines : lines.stream().map(key -> derive(key, cluster)).toList();
  }

  private static String derive(String key, String cluster) {
    return Hashing.hmacSha256(key.getBytes(UTF_8)).hashString(cluster, UTF_8).toString();
  }
}
