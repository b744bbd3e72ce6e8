package dev.fleetgate.policies.spi.image;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.util.Optional;

/**
 * The digest that a tag points to, as text. Absent if the registry says that there is no such tag.
 *
 * @param pinned whether the policy writes the digest into the object. Only then may the answer be
 *     older than the request, since a node would otherwise pull what the tag points to by now.
 */
public record TagDigest(ImageReference image, RegistryAccess access, boolean pinned)
    implements ImageKey {
  /** The image by its digest; empty if the tag does not exist. A digest needs no lookup. */
  public static Optional<ImageReference> resolve(
      FactReader facts, ImageReference image, RegistryAccess access, boolean pinned) {
    return image.hasDigest()
        ? Optional.of(image)
        : Optional.ofNullable(facts.read(new TagDigest(image, access, pinned)))
            .map(Value::text)
            .map(image::withDigest);
  }

  @Override
  public String describe() {
    return "the digest of image \"" + image + "\"";
  }

  @Override
  public MapValue encode() {
    return encoded("imageDigest").put("pinned", pinned).build();
  }
}
