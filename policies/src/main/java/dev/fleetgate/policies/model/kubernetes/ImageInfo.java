package dev.fleetgate.policies.model.kubernetes;

import dev.fleetgate.policies.support.budget.StepMeter;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * The parts of an image reference, by the grammar of container registries. A part that it lacks is
 * empty, but with neither a tag nor a digest its tag is {@code latest}.
 */
public record ImageInfo(String registry, String path, String tag, String digest) {
  private static final int MAX_PATH_LENGTH = 255;

  /** Above any valid reference. */
  private static final int MAX_LENGTH = 1024;

  /** Empty if the reference is not valid. */
  public static Optional<ImageInfo> parse(String image, ImageDefaults defaults, StepMeter meter) {
    if (image.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    meter.work(20 + image.length());
    boolean named = namesRegistry(image);
    String full = named ? image : defaults.registry() + "/" + image;
    int slash = full.indexOf('/');
    String first = full.substring(0, slash);
    boolean hasHost = ImageGrammar.isHost(first);
    int at = full.indexOf('@');
    int tagEnd = at < 0 ? full.length() : at;
    int colon = full.lastIndexOf(':', tagEnd - 1);
    int pathEnd = colon > slash ? colon : tagEnd;
    String path = full.substring(hasHost ? slash + 1 : 0, pathEnd);
    String tag = pathEnd < tagEnd ? full.substring(pathEnd + 1, tagEnd) : null;
    String digest = at < 0 ? null : full.substring(at + 1);
    if (path.length() > MAX_PATH_LENGTH
        || !ImageGrammar.isPath(path)
        || (tag != null && !ImageGrammar.isTag(tag))
        || (digest != null && !ImageGrammar.isDigest(digest))) {
      return Optional.empty();
    }
    return Optional.of(
        new ImageInfo(
            hasHost && (named || defaults.addsRegistry()) ? first : "",
            path,
            Objects.requireNonNullElse(tag, digest == null ? "latest" : ""),
            Objects.requireNonNullElse(digest, "")));
  }

  private static boolean namesRegistry(String image) {
    String first = image.substring(0, Math.max(0, image.indexOf('/')));
    return first.contains(".")
        || first.contains(":")
        || first.equals("localhost")
        || !first.toLowerCase(Locale.ROOT).equals(first);
  }

  /** The last part of the path. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** With the digest if it has one, and else with the tag. */
  public String reference() {
    return digest.isEmpty() ? referenceWithTag() : repository() + "@" + digest;
  }

  public String referenceWithTag() {
    return repository() + ":" + tag;
  }

  private String repository() {
    return registry.isEmpty() ? path : registry + "/" + path;
  }
}
