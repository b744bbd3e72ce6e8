package dev.fleetgate.policies.spi.image;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The manifest or index at a digest, with an image's configuration. Absent if the registry says
 * that there is none.
 */
public record ImageManifest(ImageReference image, RegistryAccess access) implements ImageKey {
  public ImageManifest {
    if (!image.hasDigest()) {
      throw new IllegalArgumentException("the tag must be resolved first");
    }
  }

  /**
   * The fact's value. Each platform of an index is a fact of its own.
   *
   * @param config null for an index, and for an artifact that is no image
   */
  public record Content(MapValue manifest, @Nullable MapValue config) {
    public static Content decode(Value fact) {
      return new Content(
          fact.at("manifest") instanceof MapValue manifest ? manifest : MapValue.EMPTY,
          fact.at("config") instanceof MapValue config ? config : null);
    }

    public MapValue encode() {
      MapValue.Builder value = MapValue.builder().put("manifest", manifest);
      return (config == null ? value : value.put("config", config)).build();
    }

    public boolean isIndex() {
      return manifest.at("manifests") instanceof ListValue;
    }

    /** An index's descriptors. Each has a valid {@code digest}. */
    public List<Value> children() {
      return manifest.at("manifests") instanceof ListValue children ? children.items() : List.of();
    }

    /** The digest of the first child for a platform. One without any counts as linux/amd64. */
    public Optional<String> childFor(String os, String architecture) {
      return children().stream()
          .filter(
              child ->
                  child.at("platform") instanceof MapValue platform
                      ? platform.at("os").text().equals(os)
                          && platform.at("architecture").text().equals(architecture)
                      : os.equals("linux") && architecture.equals("amd64"))
          .map(child -> child.at("digest").text())
          .findFirst();
    }
  }

  @Override
  public String describe() {
    return "the manifest of image \"" + image + "\"";
  }

  @Override
  public MapValue encode() {
    return encoded("imageManifest").build();
  }
}
