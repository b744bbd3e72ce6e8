package dev.fleetgate.policies.dialect.kyverno.image;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.image.ImageKey;
import dev.fleetgate.policies.spi.image.ImageManifest;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.image.TagDigest;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.policies.spi.signature.Verification;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads images as facts, with one policy's credentials.
 *
 * @param pins the policy writes the digests into the object, so they need not be the very latest
 * @param computed the policy makes up the names, and could make them of Secret data
 */
public record ImageReader(RegistryAccess access, boolean pins, boolean computed) {
  public ImageReader pinning(boolean value) {
    return new ImageReader(access, value, computed);
  }

  public ImageReader forComputedNames() {
    return new ImageReader(access, pins, true);
  }

  /** With Secrets that are tried before its own. */
  public ImageReader with(List<RegistryAccess.PullSecret> secrets) {
    return secrets.isEmpty()
        ? this
        : new ImageReader(
            access.withSecrets(Stream.concat(secrets.stream(), access.secrets().stream()).toList()),
            pins,
            computed);
  }

  public Requirements requirements() {
    return access.requirements();
  }

  /** Throws {@link ImageException}. */
  public static ImageReference parse(String text, Evaluation evaluation) {
    evaluation.steps().take(20 + Math.min(text.length(), 1024));
    return ImageReference.parse(text)
        .orElseThrow(
            () -> new ImageException("could not parse reference: " + Excerpts.shorten(text)));
  }

  /** The image by its digest. Throws {@link ImageException} if there is no such tag. */
  public ImageReference resolve(ImageReference image, Evaluation evaluation) {
    return image.hasDigest()
        ? image
        : image.withDigest(existing(new TagDigest(image, access, pins), evaluation).text());
  }

  /** Whether the tag of an image with both points to its digest now. */
  public boolean tagHasDigest(ImageInfo image, Evaluation evaluation) {
    return ImageReference.parse(image.referenceWithTag())
        .map(tagged -> read(new TagDigest(tagged, access, false), evaluation))
        .filter(current -> current.text().equals(image.digest()))
        .isPresent();
  }

  /** The image must have a digest. */
  public Verification verify(ImageReference image, Attestor attestor, Evaluation evaluation) {
    ImageReference location = requireNonNullElse(attestor.location(), image);
    return Verification.of(
        read(new ImageVerification(image, location, access, attestor.verifier()), evaluation));
  }

  /** Throws {@link ImageException} if there is no such image. */
  ImageManifest.Content manifest(ImageReference image, Evaluation evaluation) {
    return ImageManifest.Content.decode(existing(new ImageManifest(image, access), evaluation));
  }

  private Value existing(ImageKey key, Evaluation evaluation) {
    Value value = read(key, evaluation);
    if (value == null) {
      throw new ImageException("MANIFEST_UNKNOWN: the registry has no image " + key.image());
    }
    return value;
  }

  private @Nullable Value read(ImageKey key, Evaluation evaluation) {
    boolean mayBeSecret = computed || evaluation.request().target().holdsSecret();
    return evaluation.read(mayBeSecret ? new FactKey.Computed(key, "an image's registry") : key);
  }
}
