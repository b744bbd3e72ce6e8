package dev.fleetgate.policies.spi.signature;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;

/** What the signer must have said of the image. */
public sealed interface Claim {
  Claim SIGNATURE = new Signature(false);

  /** Tells unequal claims apart. Fingerprints are made of it, so it can never change. */
  Value encode();

  /** Whether the answer lists all that are valid, and not only the first. */
  boolean wantsAll();

  /**
   * That it signed the image.
   *
   * @param orBundledAttestation any attestation in the bundle format counts too, as in cosign
   */
  record Signature(boolean orBundledAttestation, boolean wantsAll) implements Claim {
    public Signature(boolean orBundledAttestation) {
      this(orBundledAttestation, false);
    }

    @Override
    public Value encode() {
      MapValue.Builder members = MapValue.builder().put("orAttestation", orBundledAttestation);
      return (wantsAll ? members.put("all", true) : members).build();
    }
  }

  /**
   * An in-toto statement whose subject is the image's digest.
   *
   * @param predicateType a URI; empty for any
   * @param withStatement whether the answer holds the statements, which can be megabytes
   */
  record Attestation(String predicateType, boolean withStatement) implements Claim {
    @Override
    public boolean wantsAll() {
      return withStatement;
    }

    @Override
    public Value encode() {
      return MapValue.builder().put("type", predicateType).put("statement", withStatement).build();
    }
  }
}
