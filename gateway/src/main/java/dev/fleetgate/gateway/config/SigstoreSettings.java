package dev.fleetgate.gateway.config;

import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.signature.TrustSource;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where the trusted root comes from, for policies that name none.
 *
 * @param trustedRoot a {@code trusted_root.json}; if it is null, the root comes from {@code tuf}
 */
public record SigstoreSettings(@Nullable Path trustedRoot, TrustSource.Tuf tuf) {
  private static final String PUBLIC_MIRROR = "https://tuf-repo-cdn.sigstore.dev";

  public static final SigstoreSettings DEFAULT =
      new SigstoreSettings(
          null, new TrustSource.Tuf(PUBLIC_MIRROR, "", TrustSource.Tuf.DEFAULT_TARGET));

  static SigstoreSettings read(Field root, Folder folder) {
    Field sigstore = root.get("sigstore").keys("trustedRoot", "tuf");
    Field tuf = sigstore.get("tuf").keys("mirror", "root");
    if (sigstore.has("trustedRoot")) {
      if (sigstore.has("tuf")) {
        tuf.error("has no use beside trustedRoot");
      }
      return new SigstoreSettings(folder.resolve(sigstore.get("trustedRoot")), DEFAULT.tuf);
    }
    String mirror = tuf.has("mirror") ? tuf.get("mirror").requiredString() : PUBLIC_MIRROR;
    if (!TrustSource.Tuf.isMirror(mirror)) {
      tuf.get("mirror").error("must be an https, http or file URL without user, query or fragment");
    }
    String first =
        tuf.has("root") ? folder.resolve(tuf.get("root")).toAbsolutePath().toString() : "";
    return new SigstoreSettings(
        null, new TrustSource.Tuf(mirror, first, TrustSource.Tuf.DEFAULT_TARGET));
  }
}
