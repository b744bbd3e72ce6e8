package dev.fleetgate.gateway.config;

import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.source.Field;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The {@code externalData} section.
 *
 * @param cacheTtl how long a provider's value for a key is kept
 * @param clientCertificate null if the admission port's CA is to issue one
 */
public record ExternalDataSettings(Duration cacheTtl, @Nullable KeyPairFiles clientCertificate) {
  /** Gatekeeper's default. */
  public static final ExternalDataSettings DEFAULT =
      new ExternalDataSettings(Duration.ofMinutes(3), null);

  /** A certificate with its chain, and its key, in PEM. */
  public record KeyPairFiles(Path certFile, Path keyFile) {}

  static ExternalDataSettings read(Field section, Folder folder) {
    section.keys("cacheTtl", "clientCertificate");
    Field files = section.get("clientCertificate").keys("certFile", "keyFile");
    return new ExternalDataSettings(
        Durations.read(section.get("cacheTtl"), DEFAULT.cacheTtl),
        section.has("clientCertificate")
            ? new KeyPairFiles(
                folder.resolve(files.get("certFile")), folder.resolve(files.get("keyFile")))
            : null);
  }
}
