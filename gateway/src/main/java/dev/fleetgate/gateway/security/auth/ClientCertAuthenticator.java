package dev.fleetgate.gateway.security.auth;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates by client certificate. Each chain is validated once, and cached until one of its
 * certificates expires. A changed CA file creates a new authenticator, with an empty cache.
 */
final class ClientCertAuthenticator implements Authenticator {
  private static final int MAX_CHAIN_LENGTH = 6;
  private static final int MAX_ACCEPTED = 64;
  private static final int MAX_REFUSED = 8;

  /** Short, since a certificate that is not valid yet may be so in a moment. */
  private static final Duration REFUSAL_TTL = Duration.ofSeconds(2);

  private final ClientAuthorities authorities;
  private final String commonName;
  private final InstantSource clock;

  // The expiry of each result. Two caches, so that refused callers cannot evict the cluster.
  private final Cache<List<X509Certificate>, Instant> accepted = cache(MAX_ACCEPTED);
  private final Cache<List<X509Certificate>, Instant> refused = cache(MAX_REFUSED);

  ClientCertAuthenticator(ClientAuthorities authorities, String commonName, InstantSource clock) {
    this.authorities = authorities;
    this.commonName = commonName;
    this.clock = clock;
  }

  private static Cache<List<X509Certificate>, Instant> cache(int size) {
    return CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(size).build();
  }

  @Override
  public AuthResult check(CallerCredentials credentials) {
    List<X509Certificate> chain = credentials.certificates();
    if (chain.isEmpty() || chain.size() > MAX_CHAIN_LENGTH) {
      return AuthResult.Settled.REFUSED;
    }
    AuthResult known = cached(chain);
    return known != null ? known : new AuthResult.Pending(() -> validate(chain));
  }

  @Override
  public boolean needsCertificates() {
    return true;
  }

  private @Nullable AuthResult cached(List<X509Certificate> chain) {
    if (isUnexpired(accepted.getIfPresent(chain))) {
      return AuthResult.Settled.PROVEN;
    }
    // Ignore a refusal from before the clock was set back, or it would last far too long.
    Instant until = refused.getIfPresent(chain);
    return until != null && isUnexpired(until) && !until.isAfter(clock.instant().plus(REFUSAL_TTL))
        ? AuthResult.Settled.REFUSED
        : null;
  }

  private boolean isUnexpired(@Nullable Instant until) {
    return until != null && clock.millis() <= until.toEpochMilli();
  }

  private boolean validate(List<X509Certificate> chain) {
    // The requests of a burst are queued, so the first one has cached the result for the rest.
    AuthResult known = cached(chain);
    if (known != null) {
      return known == AuthResult.Settled.PROVEN;
    }
    Instant now = clock.instant();
    Optional<Instant> until = authorities.validUntil(chain, commonName, now);
    until.ifPresentOrElse(
        expiry -> accepted.put(chain, expiry), () -> refused.put(chain, now.plus(REFUSAL_TTL)));
    return until.isPresent();
  }
}
