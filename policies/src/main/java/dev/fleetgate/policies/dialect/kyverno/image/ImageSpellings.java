package dev.fleetgate.policies.dialect.kyverno.image;

import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.spi.image.ImageReference;
import java.util.ArrayList;
import java.util.List;

/** The ways to write one image. A policy that covers one of them covers the image. */
public final class ImageSpellings {
  private static final String LIBRARY = "library/";
  private static final String HTTPS_PORT = ":443";

  private ImageSpellings() {}

  /**
   * Each has the registry, and either the tag or the digest. A digest without a tag also has the
   * empty tag, so that it does not escape a pattern for all tags.
   */
  public static List<String> of(ImageInfo image) {
    List<String> spellings = new ArrayList<>(2);
    for (String name : names(image)) {
      spellings.add(name + ":" + image.tag());
      if (!image.digest().isEmpty()) {
        spellings.add(name + "@" + image.digest());
      }
    }
    return spellings;
  }

  private static List<String> names(ImageInfo image) {
    String host = ImageReference.canonicalRegistry(image.registry());
    if (host.endsWith(HTTPS_PORT)) {
      host = host.substring(0, host.length() - HTTPS_PORT.length());
    }
    String path = image.path();
    List<String> names = new ArrayList<>(1);
    names.add(image.registry().isEmpty() ? path : image.registry() + "/" + path);
    if (host.isEmpty()
        || ImageReference.canonicalRegistry(host).equals(ImageReference.DOCKER_HUB)) {
      String bare = path.startsWith(LIBRARY) ? path.substring(LIBRARY.length()) : path;
      for (String each : bare.contains("/") ? List.of(path) : List.of(bare, LIBRARY + bare)) {
        names.add("docker.io/" + each);
        names.add(ImageReference.DOCKER_HUB + "/" + each);
      }
    } else if (!host.equals(image.registry())) {
      names.add(host + "/" + path);
    }
    return names;
  }
}
