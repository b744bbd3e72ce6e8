package dev.fleetgate.policies.dialect.kyverno.image;

import com.google.common.base.Ascii;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.spi.image.ImageReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The ways to write one image. A policy that covers one of them covers the image. */
public final class ImageSpellings {
  private static final String LIBRARY = "library/";
  private static final String HTTPS_PORT = ":443";
  private static final String DOCKER_IO = "docker.io";
  private static final Set<String> DOCKER_HUB =
      Set.of(DOCKER_IO, ImageReference.DOCKER_HUB, "registry-1.docker.io");
  private static final Pattern PADDED_PORT = Pattern.compile(":0+(?=\\d+$)");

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

  /** For patterns that are compared with the written text, which can leave Docker Hub out. */
  public static List<String> withShortNames(ImageInfo image) {
    List<String> spellings = of(image);
    Stream<String> shortNames =
        spellings.stream()
            .filter(each -> each.startsWith(DOCKER_IO + "/"))
            .map(each -> each.substring(DOCKER_IO.length() + 1))
            // In docker.io/r.io/app, the rest would name another registry.
            .filter(each -> !each.substring(0, each.indexOf('/') + 1).contains("."));
    return Stream.concat(spellings.stream(), shortNames).toList();
  }

  /** The written text of {@code image}, with the usual spelling of its host if it has one. */
  public static String withUsualHost(String written, ImageInfo image) {
    return written.startsWith(image.registry() + "/")
        ? usualHost(image) + written.substring(image.registry().length())
        : written;
  }

  private static String usualHost(ImageInfo image) {
    String host = PADDED_PORT.matcher(Ascii.toLowerCase(image.registry())).replaceFirst(":");
    if (host.endsWith(HTTPS_PORT)) {
      host = host.substring(0, host.length() - HTTPS_PORT.length());
    }
    return DOCKER_HUB.contains(host) ? DOCKER_IO : host;
  }

  private static List<String> names(ImageInfo image) {
    String host = usualHost(image);
    String path = image.path();
    List<String> names = new ArrayList<>(1);
    names.add(image.registry().isEmpty() ? path : image.registry() + "/" + path);
    if (host.isEmpty() || host.equals(DOCKER_IO)) {
      String bare = path.startsWith(LIBRARY) ? path.substring(LIBRARY.length()) : path;
      for (String each : bare.contains("/") ? List.of(path) : List.of(bare, LIBRARY + bare)) {
        names.add(DOCKER_IO + "/" + each);
        names.add(ImageReference.DOCKER_HUB + "/" + each);
      }
    } else if (!host.equals(image.registry())) {
      names.add(host + "/" + path);
    }
    return names;
  }
}
