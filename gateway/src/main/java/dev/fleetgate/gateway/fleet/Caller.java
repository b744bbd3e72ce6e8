package dev.fleetgate.gateway.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.files.Disk;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.policies.source.Documents;
import dev.fleetgate.policies.source.Location;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.SourceFile;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Tells whether a request comes from the cluster that its route names. */
@FunctionalInterface
public interface Caller {
  Caller ANYONE = authorization -> true;
  Caller NOBODY = authorization -> false;

  boolean isProvenBy(@Nullable String authorizationHeader);

  /** Blocks on the token's file. Null after reporting an error. */
  static @Nullable Caller read(ClusterConfig.Auth auth, FileWatch watch, Problems problems) {
    if (!(auth instanceof ClusterConfig.Auth.TokenFile tokenFile)) {
      return ANYONE;
    }
    watch.add(tokenFile.path());
    SourceFile file = Disk.read(tokenFile.path(), problems);
    String text = file == null ? null : Documents.text(file, problems);
    if (text == null) {
      return null;
    }
    String token = text.strip();
    if (token.isEmpty()
        || !token.chars().allMatch(character -> character > ' ' && character <= '~')) {
      problems.error(
          Location.of(tokenFile.path()),
          "must hold one token of printable ASCII characters, without spaces");
      return null;
    }
    byte[] expected = digest(token);
    String scheme = "Bearer ";
    return header ->
        header != null
            && header.regionMatches(true, 0, scheme, 0, scheme.length())
            && MessageDigest.isEqual(expected, digest(header.substring(scheme.length()).strip()));
  }

  /** Digests are compared, so that the time taken says nothing of the token or its length. */
  private static byte[] digest(String token) {
    return Hashing.sha256().hashString(token, UTF_8).asBytes();
  }
}
