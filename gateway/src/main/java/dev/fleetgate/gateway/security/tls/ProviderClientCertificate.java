package dev.fleetgate.gateway.security.tls;

import dev.fleetgate.gateway.config.ExternalDataSettings;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.registry.tls.FixedKeyManager;
import io.vertx.core.net.KeyCertOptions;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The certificate that the gateway offers to external data providers: the configured one, or else
 * one that the admission port's CA issues. It follows the files, and keeps the last good
 * certificate while they cannot be used. Blocks on files, and is safe on any thread.
 */
public final class ProviderClientCertificate {
  private static final Logger LOG = LoggerFactory.getLogger(ProviderClientCertificate.class);

  /** The files of the certificate itself, or of the CA that issues it. */
  private record Source(Path certFile, Path keyFile, boolean issues) {}

  private record Offered(KeyCertOptions options, ValidityPeriod validity) {}

  private final InstantSource clock;
  private FileWatch watch = new FileWatch();
  private @Nullable Source source;
  private @Nullable Offered offered;
  private boolean renews;

  public ProviderClientCertificate(InstantSource clock) {
    this.clock = clock;
  }

  /**
   * The same instance until the certificate changes. Empty if none is configured and the gateway
   * has no CA's key.
   */
  public synchronized Optional<KeyCertOptions> current(ServerSettings settings)
      throws CannotRunException {
    Source wanted = sourceOf(settings);
    if (!Objects.equals(wanted, source)) {
      source = wanted;
      offered = null;
    }
    if (wanted == null) {
      return Optional.empty();
    }
    Instant now = clock.instant();
    if (offered == null
        || watch.changed()
        || (renews && offered.validity.isInLastThird(CertificateIssuer.SERVER_LIFE, now))) {
      reload(wanted, now);
    }
    return Optional.ofNullable(offered).map(Offered::options);
  }

  private static @Nullable Source sourceOf(ServerSettings settings) {
    ExternalDataSettings.KeyPairFiles given =
        settings.providers().externalData().clientCertificate();
    if (given != null) {
      return new Source(given.certFile(), given.keyFile(), false);
    } else if (settings.admission().tls() instanceof ServerSettings.Tls.SharedAuthority shared) {
      return new Source(shared.certFile(), shared.keyFile(), true);
    } else if (settings.admission().tls() instanceof ServerSettings.Tls.Generated) {
      List<Path> files = new GeneratedAuthority(settings.stateDir()).files();
      return new Source(files.get(0), files.get(1), true);
    }
    return null;
  }

  private void reload(Source from, Instant now) throws CannotRunException {
    watch = new FileWatch();
    List.of(from.certFile, from.keyFile).forEach(watch::add);
    renews = false;
    // A command may run where the CA's key is not, and call providers that ask for no certificate.
    if (from.issues && !(Files.isReadable(from.certFile) && Files.isReadable(from.keyFile))) {
      return;
    }
    try {
      KeyedCertificate keyed =
          from.issues ? issue(from, now) : KeyedCertificate.read(from.certFile, from.keyFile);
      ValidityPeriod validity = ValidityPeriod.of(keyed.certificate());
      validity.requireUnexpired(from.certFile, now);
      // One that ends with its CA gains nothing from being issued again.
      renews = from.issues && !validity.isInLastThird(CertificateIssuer.SERVER_LIFE, now);
      offered =
          new Offered(
              KeyCertOptions.wrap(new FixedKeyManager(keyed.chain(), keyed.key())), validity);
    } catch (IOException | GeneralSecurityException error) {
      String cause =
          error instanceof FileSystemException missing
              ? missing.getFile() + ": " + Disk.cause(missing)
              : error.getMessage();
      if (offered == null) {
        throw new CannotRunException(
            "cannot read the gateway's client certificate: " + cause, error);
      }
      LOG.warn(
          "{}; keeping the client certificate that expires at {}", cause, offered.validity.end());
    }
  }

  private static KeyedCertificate issue(Source from, Instant now)
      throws IOException, GeneralSecurityException {
    return CertificateIssuer.client(
        KeyedCertificate.readAuthority(from.certFile, from.keyFile), now);
  }
}
