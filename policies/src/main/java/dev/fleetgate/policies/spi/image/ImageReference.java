package dev.fleetgate.policies.spi.image;

import com.google.common.base.Ascii;
import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.kubernetes.ImageGrammar;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import java.util.Optional;

/**
 * An image's name, read as a container runtime reads it, so that the image which is checked is the
 * one that a node pulls. No part of a parsed name needs escaping in a URL.
 *
 * @param registry a host in lower case, with its port if the name has one
 * @param tag empty if there is a digest, which a runtime prefers
 * @param digest empty if there is a tag
 */
public record ImageReference(String registry, String repository, String tag, String digest) {
  public static final String DOCKER_HUB = "index.docker.io";

  /** Empty if the text names no image. */
  public static Optional<ImageReference> parse(String text) {
    return ImageInfo.parse(text, ImageDefaults.STANDARD, steps -> {})
        .filter(info -> !info.registry().isEmpty())
        .map(ImageReference::of);
  }

  /** For a name that has its registry. */
  public static ImageReference of(ImageInfo info) {
    String registry = canonicalRegistry(info.registry());
    boolean official = registry.equals(DOCKER_HUB) && !info.path().contains("/");
    return new ImageReference(
        registry,
        official ? "library/" + info.path() : info.path(),
        info.digest().isEmpty() ? info.tag() : "",
        info.digest());
  }

  /** The spelling that {@link #registry} has. */
  public static String canonicalRegistry(String host) {
    String lower = Ascii.toLowerCase(host);
    return lower.equals("docker.io") ? DOCKER_HUB : lower;
  }

  public static boolean isDigest(String text) {
    return ImageGrammar.isDigest(text);
  }

  public boolean hasDigest() {
    return !digest.isEmpty();
  }

  /** Throws unless it {@link #isDigest}. */
  public ImageReference withDigest(String other) {
    if (!isDigest(other)) {
      throw new IllegalArgumentException("not a digest");
    }
    return new ImageReference(registry, repository, "", other);
  }

  /** Throws if it is no tag. */
  public ImageReference withTag(String other) {
    if (!ImageGrammar.isTag(other)) {
      throw new IllegalArgumentException("not a tag");
    }
    return new ImageReference(registry, repository, other, "");
  }

  /** The registry and the repository. */
  public String name() {
    return registry + "/" + repository;
  }

  /** The digest, or else the tag. */
  public String identifier() {
    return hasDigest() ? digest : tag;
  }

  @Override
  public String toString() {
    return name() + (hasDigest() ? "@" : ":") + identifier();
  }
}
