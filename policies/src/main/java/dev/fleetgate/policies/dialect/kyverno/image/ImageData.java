package dev.fleetgate.policies.dialect.kyverno.image;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageManifest;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.policy.Evaluation;

/**
 * What a registry holds of an image, in the shapes that Kyverno gives it.
 *
 * @param digest that of the index, if there is one
 * @param index null for an image of one platform; else the rest is that of linux/amd64
 */
public record ImageData(
    String written, ImageReference name, String digest, Value index, Value manifest, Value config) {
  /** An index may list indexes. */
  private static final int MAX_NESTING = 4;

  /** Throws {@link ImageException}. */
  public static ImageData read(String written, ImageReader reader, Evaluation evaluation) {
    ImageReference name = ImageReader.parse(written, evaluation);
    ImageReference resolved = reader.resolve(name, evaluation);
    ImageManifest.Content content = reader.manifest(resolved, evaluation);
    Value index = content.isIndex() ? content.manifest() : NullValue.NULL;
    for (int depth = 0; content.isIndex() && depth < MAX_NESTING; depth++) {
      evaluation.steps().take(content.children().size());
      String child =
          content
              .childFor("linux", "amd64")
              .orElseThrow(
                  () -> new ImageException("no child with platform linux/amd64 in index " + name));
      content = reader.manifest(resolved.withDigest(child), evaluation);
    }
    if (content.isIndex()) {
      throw new ImageException("the indexes of " + name + " are nested too deeply");
    }
    return new ImageData(
        written,
        name,
        resolved.digest(),
        index,
        content.manifest(),
        requireNonNullElse(content.config(), MapValue.EMPTY));
  }

  /** The value of a context entry {@code imageRegistry}. */
  MapValue asContextEntry() {
    String beforeDigest = written.substring(0, Math.max(0, written.indexOf('@')));
    int colon = beforeDigest.lastIndexOf(':');
    String tag = colon > beforeDigest.lastIndexOf('/') ? beforeDigest.substring(colon + 1) : "";
    return common()
        .put("resolvedImage", name.name() + "@" + digest)
        .put("identifier", tag.isEmpty() ? name.identifier() : tag + "@" + digest)
        .put("manifestList", index)
        .put("configData", config)
        .build();
  }

  /** The result of CEL's {@code image.GetMetadata} and {@code getImageData}. */
  public MapValue asMetadata() {
    MapValue.Builder data =
        common()
            .put("resolvedImage", (name.hasDigest() ? name.name() : name.toString()) + "@" + digest)
            .put("identifier", name.identifier())
            .putUnlessEmpty("tag", name.tag())
            .put("digest", digest)
            .put("config", config);
    return (index.isNull() ? data : data.put("imageIndex", index)).build();
  }

  private MapValue.Builder common() {
    return MapValue.builder()
        .put("image", written)
        .put("registry", name.registry())
        .put("repository", name.repository())
        .put("manifest", manifest);
  }
}
