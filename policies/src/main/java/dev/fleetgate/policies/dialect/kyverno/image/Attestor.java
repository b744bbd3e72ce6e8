package dev.fleetgate.policies.dialect.kyverno.image;

import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.signature.Verifier;
import org.jspecify.annotations.Nullable;

/**
 * One signer whom a policy trusts.
 *
 * @param location the repository of the signatures; null if they are beside the image
 */
public record Attestor(Verifier verifier, @Nullable ImageReference location) {
  /** Throws {@link ImageException}. The repository is empty for the image's own. */
  public static Attestor of(Verifier verifier, String repository) {
    if (repository.isEmpty()) {
      return new Attestor(verifier, null);
    }
    return new Attestor(
        verifier,
        ImageReference.parse(repository)
            .orElseThrow(
                () ->
                    new ImageException(
                        "failed to parse signature repository " + Excerpts.shorten(repository))));
  }
}
