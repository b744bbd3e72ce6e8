package dev.fleetgate.policies.spi.signature;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.Tenant;
import dev.fleetgate.policies.spi.image.ImageKey;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.image.RegistryAccess.PullSecret;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.ArrayList;
import java.util.List;

/**
 * Whether the image at a digest has a signature or attestation that meets a verifier. Its value is
 * a {@link Verification}.
 *
 * @param location the repository that holds the signatures; its tag or digest does not count
 */
public record ImageVerification(
    ImageReference image, ImageReference location, RegistryAccess access, Verifier verifier)
    implements ImageKey {
  public ImageVerification {
    if (!image.hasDigest()) {
      throw new IllegalArgumentException("the tag must be resolved first");
    }
    if (!location.digest().equals(image.digest())) {
      location = new ImageReference(location.registry(), location.repository(), "", image.digest());
    }
  }

  /** For signatures that are stored beside the image. */
  public ImageVerification(ImageReference image, RegistryAccess access, Verifier verifier) {
    this(image, image, access, verifier);
  }

  /** The reads of the pull Secrets, and of the Secret that holds the signer's key. */
  public static Requirements requirements(RegistryAccess access, Signer signer) {
    List<PullSecret> secrets = new ArrayList<>(access.secrets());
    if (signer instanceof Signer.SecretKey key) {
      secrets.add(new PullSecret(key.namespace(), key.name()));
    }
    return access.withSecrets(secrets).requirements();
  }

  @Override
  public List<String> registries() {
    return List.of(location.registry());
  }

  @Override
  public boolean readableBy(Tenant tenant) {
    return ImageKey.super.readableBy(tenant)
        && !verifier.trust().namesTufRepository()
        && (!(verifier.signer() instanceof Signer.SecretKey key) || tenant.owns(key.namespace()));
  }

  @Override
  public String describe() {
    String what = verifier.claim() instanceof Claim.Attestation ? "attestations" : "signatures";
    return "the " + what + " of image \"" + image + "\"";
  }

  @Override
  public MapValue encode() {
    return encoded("imageVerification")
        .putUnlessEmpty("location", location.equals(image) ? "" : location.name())
        .put("verifier", verifier.fingerprint())
        .build();
  }
}
