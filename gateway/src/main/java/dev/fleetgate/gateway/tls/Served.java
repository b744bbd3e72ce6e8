package dev.fleetgate.gateway.tls;

import io.vertx.core.net.KeyCertOptions;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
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

  KeyCertOptions options() throws IOException, GeneralSecurityException {
    // It never leaves memory, and PKCS12 would spend a good part of a start on its password.
    KeyStore store = KeyStore.getInstance("JKS");
    char[] none = {};
    store.load(null, none);
    store.setKeyEntry("server", keyed.key(), none, keyed.chain().toArray(X509Certificate[]::new));
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, none);
    return KeyCertOptions.wrap(keys);
  }
}
