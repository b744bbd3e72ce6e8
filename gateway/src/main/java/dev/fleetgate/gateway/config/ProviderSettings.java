package dev.fleetgate.gateway.config;

import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.source.Field;

/** The sections for services outside the clusters. A reload applies them. */
public record ProviderSettings(
    RegistrySettings registries, SigstoreSettings sigstore, ExternalDataSettings externalData) {
  public static final ProviderSettings DEFAULT =
      new ProviderSettings(
          RegistrySettings.DEFAULT, SigstoreSettings.DEFAULT, ExternalDataSettings.DEFAULT);

  static ProviderSettings read(Field root, Folder folder) {
    return new ProviderSettings(
        RegistrySettings.read(root.get("registries"), folder),
        SigstoreSettings.read(root, folder),
        ExternalDataSettings.read(root.get("externalData"), folder));
  }
}
