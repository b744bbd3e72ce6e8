package dev.fleetgate.gateway.image.sigstore.verify;

import dev.fleetgate.policies.model.value.Value;

/**
 * A signature or attestation as a registry lists it.
 *
 * @param annotations those of the layer, where the legacy format keeps most of a signature
 */
public record Layer(Kind kind, String digest, Value annotations) {
  public enum Kind {
    LEGACY_SIGNATURE,
    LEGACY_ATTESTATION,
    BUNDLE
  }
}
