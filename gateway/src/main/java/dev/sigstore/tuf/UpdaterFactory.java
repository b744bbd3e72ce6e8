package dev.sigstore.tuf;

import dev.sigstore.tuf.encryption.Verifiers;
import java.time.Clock;

/**
 * Makes an {@link Updater} without its builder, which links a class that needs
 * BouncyCastleProvider. The jar leaves that provider out.
 */
public final class UpdaterFactory {
  private UpdaterFactory() {}

  public static Updater create(
      Clock clock,
      Verifiers.Supplier verifiers,
      MetaFetcher metadata,
      Fetcher targets,
      RootProvider firstRoot,
      TrustedMetaStore metadataStore,
      TargetStore targetStore) {
    return new Updater(clock, verifiers, metadata, targets, firstRoot, metadataStore, targetStore);
  }
}
