package dev.fleetgate.gateway.tls;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the admission port serves.
 *
 * @param anchor the CA that clusters trust it by; null if the settings name none
 */
record Served(KeyedCertificate keyed, @Nullable X509Certificate anchor) {
  Instant expiry() {
    return Lifetime.of(keyed.certificate()).end();
  }

  /** When the first of the certificates above it expires. */
  Optional<Instant> authorityExpiry() {
    return Stream.concat(keyed.chain().stream().skip(1), Stream.ofNullable(anchor))
        .map(certificate -> Lifetime.of(certificate).end())
        .min(Instant::compareTo);
  }

  PemKeyCertOptions options() throws IOException, GeneralSecurityException {
    return new PemKeyCertOptions()
        .setCertValue(Buffer.buffer(Pem.of(keyed.chain())))
        .setKeyValue(Buffer.buffer(Pem.of(keyed.key())));
  }
}
