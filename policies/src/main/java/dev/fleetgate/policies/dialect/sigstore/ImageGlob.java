package dev.fleetgate.policies.dialect.sigstore;

import com.google.common.base.Ascii;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.regex.Regex;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A pattern for the full name of an image by its digest, such as {@code
 * index.docker.io/library/nginx@sha256:…}. One star stops at a slash, and two do not.
 */
final class ImageGlob {
  private static final Pattern VALID = Pattern.compile("[\\w:/*.@-]{1,1024}");
  private static final Pattern NAMES_DIGEST =
      Pattern.compile("@(?!(?:sha\\d++:)?\\*++$)|sha\\d++:\\p{XDigit}");

  private final String text;

  /** The start that has no star. Most images that do not match differ in it. */
  private final String prefix;

  private final Regex whole;

  /** For the part before the digest, if the glob says something of that. */
  private final @Nullable Regex beforeDigest;

  private ImageGlob(String text) {
    String repository = text.contains("@") ? text.substring(0, text.indexOf('@')) : "**";
    this.text = text;
    this.prefix = text.split("[*@]", 2)[0];
    this.whole = compile(text);
    this.beforeDigest = NAMES_DIGEST.matcher(text).find() ? compile(repository) : null;
  }

  static Optional<ImageGlob> parse(String written) {
    String text =
        switch (written) {
          case "*" -> ImageReference.DOCKER_HUB + "/library/*";
          case "*/*" -> ImageReference.DOCKER_HUB + "/*/*";
          default -> written;
        };
    // The gateway compares hosts in lower case.
    int slash = Math.max(0, text.indexOf('/'));
    String lowered = Ascii.toLowerCase(text.substring(0, slash)) + text.substring(slash);
    return VALID.matcher(text).matches() ? Optional.of(new ImageGlob(lowered)) : Optional.empty();
  }

  static Optional<ImageGlob> read(Field field) {
    String written = field.requiredString();
    Optional<ImageGlob> glob = parse(written);
    String last = written.substring(written.lastIndexOf('/') + 1);
    if (glob.isEmpty() && !written.isBlank()) {
      field.error("may have only letters, digits and the characters -_:/*.@");
    } else if (written.startsWith("docker.io/")) {
      field.warn("matches no image, since Docker Hub's host is " + ImageReference.DOCKER_HUB);
    } else if (glob.isPresent()
        && !last.contains("@")
        && (!last.endsWith("*") || hasTag(written))) {
      field.warn("matches no image, since names are compared as REPOSITORY@DIGEST; end it in @*");
    }
    return glob;
  }

  private static boolean hasTag(String glob) {
    return glob.matches(".*/[^/*]*:[^/]*");
  }

  private static Regex compile(String glob) {
    String source =
        glob.replace(".", "\\.").replace("**", "#").replace("*", "[^/]*").replace("#", ".*");
    return Regex.compile(source, steps -> {});
  }

  String text() {
    return text;
  }

  boolean namesDigest() {
    return beforeDigest != null;
  }

  /** Whether only the digest that this tag points to can tell. */
  boolean needsDigestOf(ImageReference image, Steps steps) {
    return beforeDigest != null
        && !image.hasDigest()
        && beforeDigest.matcher(image.name(), steps::take).matches();
  }

  /**
   * A digest's digits count only if the glob names a digest, so that {@code **db**} matches none by
   * chance. A tag never matches such a glob.
   */
  boolean matches(ImageReference image, Steps steps) {
    if (namesDigest() && !image.hasDigest()) {
      return false;
    }
    String digest = image.hasDigest() ? image.digest() : "sha256:";
    String name =
        image.name()
            + "@"
            + (namesDigest() ? digest : digest.substring(0, digest.indexOf(':') + 1));
    steps.take(1 + name.length() / 10);
    return name.startsWith(prefix)
        && ((text.length() == prefix.length() + 2 && text.endsWith("**"))
            || whole.matcher(name, steps::take).matches());
  }
}
