package dev.fleetgate.gateway.image.oci;

import dev.fleetgate.gateway.config.RegistryHost;
import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.image.http.Origin;
import dev.fleetgate.policies.spi.image.ImageReference;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/**
 * A place that serves an image's repository.
 *
 * @param host the registry or its mirror, as logins name it
 */
record RepositoryEndpoint(String host, String repository, Transport transport) {
  /** How it is reached. */
  enum Transport {
    TLS,
    PLAIN,
    /** Plain HTTP that only a policy allows. The gateway's own login is not sent over it. */
    DOWNGRADED
  }

  /** In the order in which they are tried. */
  static List<RepositoryEndpoint> of(
      ImageReference image, RegistrySettings settings, boolean insecure) {
    List<RepositoryEndpoint> endpoints = new ArrayList<>();
    for (RegistryHost.Mirror source : settings.host(image.registry()).sources()) {
      String repository = source.prefix() + image.repository();
      boolean plain = settings.host(source.host()).plainHttp();
      endpoints.add(
          new RepositoryEndpoint(
              source.host(), repository, plain ? Transport.PLAIN : Transport.TLS));
      // A policy cannot overrule what the configuration says of a host.
      if (insecure && !plain && !settings.hosts().containsKey(source.host())) {
        endpoints.add(new RepositoryEndpoint(source.host(), repository, Transport.DOWNGRADED));
      }
    }
    return endpoints;
  }

  /** The URL of a path below the repository. */
  URI url(String path) {
    String scheme = transport == Transport.TLS ? "https" : "http";
    return Origin.parse(scheme + "://" + host + "/v2/" + repository + "/" + path);
  }

  boolean serves(URI url) {
    return Origin.of(url).equals(Origin.of(url("")));
  }
}
