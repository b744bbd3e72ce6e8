package dev.fleetgate.gateway.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.files.Disk;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Provides the key and certificate that the admission port serves. Blocks on files. */
public final class ServerCertificate {
  public static final String CA_FILE = "ca.crt";

  private static final Duration RENEW_BEFORE = Duration.ofDays(365);

  private ServerCertificate() {}

  public static PemKeyCertOptions provide(ServerSettings settings, Instant now)
      throws CannotRunException {
    ServerSettings.Tls.Given given =
        settings.admission().tls() instanceof ServerSettings.Tls.Given files ? files : null;
    try {
      KeyedCertificate served =
          given != null
              ? KeyedCertificate.read(given.certFile(), given.keyFile())
              : own(settings, now);
      Instant expiry = served.certificate().getNotAfter().toInstant();
      if (given != null && expiry.isBefore(now)) {
        throw new GeneralSecurityException(given.certFile() + " expired at " + expiry);
      }
      return new PemKeyCertOptions()
          .setCertValue(Buffer.buffer(served.chainPem()))
          .setKeyValue(Buffer.buffer(served.keyPem()));
    } catch (NoSuchFileException | AccessDeniedException error) {
      throw new CannotRunException(
          "cannot set up TLS: " + error.getFile() + ": " + Disk.cause(error), error);
    } catch (IOException | GeneralSecurityException error) {
      throw new CannotRunException("cannot set up TLS: " + error.getMessage(), error);
    }
  }

  private static KeyedCertificate own(ServerSettings settings, Instant now)
      throws IOException, GeneralSecurityException {
    Path folder = settings.stateDir();
    KeyedCertificate authority = authority(folder.resolve(CA_FILE), folder.resolve("ca.key"), now);
    Set<String> hosts =
        new TreeSet<>(List.of(settings.admission().publicHost(), "localhost", "127.0.0.1", "::1"));
    // Key and certificate share a file, so that they are replaced together.
    Path file = folder.resolve("server.pem");
    if (Files.exists(file)) {
      KeyedCertificate kept = KeyedCertificate.read(file, file);
      X509Certificate certificate = kept.certificate();
      if (Issuer.isFor(certificate, hosts, authority)
          && certificate.getNotAfter().toInstant().isAfter(now.plus(RENEW_BEFORE))) {
        return kept;
      }
    }
    KeyedCertificate issued = Issuer.server(authority, hosts, now);
    Disk.replace(file, (issued.chainPem() + issued.keyPem()).getBytes(UTF_8));
    return issued;
  }

  /** Clusters trust the CA, so one that exists is never replaced, even if its key is lost. */
  private static KeyedCertificate authority(Path certificate, Path key, Instant now)
      throws IOException, GeneralSecurityException {
    if (Files.exists(certificate)) {
      return KeyedCertificate.read(certificate, key);
    }
    KeyedCertificate authority = Issuer.authority(now);
    Disk.replace(key, authority.keyPem().getBytes(UTF_8));
    Disk.replace(certificate, authority.chainPem().getBytes(UTF_8));
    if (!certificate.toFile().setReadable(true, false)) {
      throw new AccessDeniedException(certificate.toString());
    }
    return authority;
  }
}
