package dev.fleetgate.policies.model.kubernetes;

import dev.fleetgate.policies.support.budget.StepMeter;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of an image reference, by the grammar of container registries. A part that it lacks is
 * empty, but with neither a tag nor a digest its tag is {@code latest}.
 */
public record ImageInfo(String registry, String path, String tag, String digest) {
  private static final int MAX_PATH_LENGTH = 255;

  /** Above any valid reference. It bounds the recursion of the patterns. */
  private static final int MAX_LENGTH = 1024;

  private static final String LABEL = "[a-zA-Z0-9]++(?:-++[a-zA-Z0-9]++)*+";
  private static final String HOST = "(?:" + LABEL + "(?:\\." + LABEL + ")*+|\\[[a-fA-F0-9:]++])";
  private static final String COMPONENT = "[a-z0-9]++(?:(?:__|[._]|-++)[a-z0-9]++)*+";
  private static final Pattern REFERENCE =
      Pattern.compile(
          ("(?:(" + HOST + "(?::\\d++)?)/)?(" + COMPONENT + "(?:/" + COMPONENT + ")*+)")
              + "(?::(\\w[\\w.-]{0,127}+))?"
              + "(?:@(sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}))?");

  /** Empty if the reference is not valid. */
  public static Optional<ImageInfo> parse(String image, ImageDefaults defaults, StepMeter meter) {
    if (image.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    meter.work(20 + image.length());
    boolean named = namesRegistry(image);
    Matcher parts = REFERENCE.matcher(named ? image : defaults.registry() + "/" + image);
    if (!parts.matches() || parts.group(2).length() > MAX_PATH_LENGTH) {
      return Optional.empty();
    }
    String digest = Objects.requireNonNullElse(parts.group(4), "");
    return Optional.of(
        new ImageInfo(
            named || defaults.addsRegistry() ? Objects.requireNonNullElse(parts.group(1), "") : "",
            parts.group(2),
            Objects.requireNonNullElse(parts.group(3), digest.isEmpty() ? "latest" : ""),
            digest));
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
