package dev.fleetgate.gateway.security.auth;

import dev.fleetgate.gateway.config.Auth;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.policies.model.source.Problems;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks whether a request comes from the cluster that its route names. Thread-safe. */
@FunctionalInterface
public interface Authenticator {
  Authenticator NOBODY = credentials -> AuthResult.Settled.REFUSED;

  /** Never blocks. */
  AuthResult check(CallerCredentials credentials);

  /** Whether it reads the caller's certificates. */
  default boolean needsCertificates() {
    return false;
  }

  /** Blocks on the credential's file. Null after reporting an error. */
  static @Nullable Authenticator read(Auth auth, FileWatch watch, Problems problems) {
    if (auth instanceof Auth.Secret secret) {
      List<String> secrets = SecretFiles.read(secret, watch, problems);
      if (secrets == null) {
        return null;
      }
      return switch (secret.carrier()) {
        case BEARER -> ofTokens(secrets);
        case PATH -> new PathSecretAuthenticator(secrets);
      };
    }
    if (auth instanceof Auth.ClientCertificate certificate) {
      ClientAuthorities authorities = ClientAuthorities.read(certificate.caFile(), watch, problems);
      return authorities == null
          ? null
          : withoutPathSecret(
              new ClientCertAuthenticator(
                  authorities, certificate.commonName(), InstantSource.system()));
    }
    return withoutPathSecret(credentials -> AuthResult.Settled.PROVEN);
  }

  /** Accepts any of these as a bearer token. */
  static Authenticator ofTokens(List<String> valid) {
    TokenSet tokens = new TokenSet(valid);
    return withoutPathSecret(
        credentials ->
            AuthResult.of(
                tokens.contains(AuthorizationHeader.bearer(credentials.authorization()))));
  }

  /** Refuses a path secret: an unchecked one would make a registration look safer than it is. */
  static Authenticator withoutPathSecret(Authenticator authenticator) {
    return new Authenticator() {
      @Override
      public AuthResult check(CallerCredentials credentials) {
        return credentials.pathSecret() == null
            ? authenticator.check(credentials)
            : AuthResult.Settled.REFUSED;
      }

      @Override
      public boolean needsCertificates() {
        return authenticator.needsCertificates();
      }
    };
  }
}
