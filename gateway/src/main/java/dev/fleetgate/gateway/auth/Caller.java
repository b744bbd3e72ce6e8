package dev.fleetgate.gateway.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.config.Auth;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.policies.source.Problems;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells whether a request comes from the cluster that its route names. */
@FunctionalInterface
public interface Caller {
  Caller ANYONE = authorization -> true;
  Caller NOBODY = authorization -> false;

  boolean isProvenBy(@Nullable String authorizationHeader);

  /** Blocks on the token's file. Null after reporting an error. */
  static @Nullable Caller read(Auth auth, FileWatch watch, Problems problems) {
    if (auth instanceof Auth.None) {
      return ANYONE;
    }
    if (!(auth instanceof Auth.Secret secret) || secret.carrier() != Auth.Carrier.BEARER) {
      return NOBODY;
    }
    List<String> tokens = Secrets.read(secret, watch, problems);
    if (tokens == null) {
      return null;
    }
    byte[] expected = digest(tokens.get(0));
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
