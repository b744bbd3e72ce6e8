package dev.fleetgate.gateway.tls;

import io.vertx.core.net.KeyCertOptions;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Set;

/**
 * A certificate for 127.0.0.1 from a CA that is stored nowhere.
 *
 * @param authority in PEM
 */
public record Throwaway(KeyCertOptions options, String authority) {
  public static Throwaway make() throws IOException, GeneralSecurityException {
    Instant now = Instant.now();
    KeyedCertificate authority = Issuer.authority(now);
    Served served = new Served(Issuer.server(authority, Set.of("127.0.0.1"), now), null);
    return new Throwaway(served.options(), Pem.of(authority.chain()));
  }
}
