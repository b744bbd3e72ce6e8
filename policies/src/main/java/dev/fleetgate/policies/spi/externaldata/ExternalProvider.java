package dev.fleetgate.policies.spi.externaldata;

import com.google.common.net.HostAndPort;
import java.net.URI;
import java.time.Duration;

/**
 * An external data provider, as its manifest and the configuration describe it.
 *
 * @param url its host is the name that the provider's certificate must have
 * @param authorities the only CAs that are trusted, in PEM
 * @param address the {@code host:port} to connect to, in which {@link #CLUSTER} stands for the
 *     calling cluster's name; empty for that of the URL
 */
public record ExternalProvider(
    String name, URI url, String authorities, Duration timeout, String address) {
  public static final String CLUSTER = "{cluster}";

  /** The API server waits no longer for a webhook. */
  public static final Duration MAX_TIMEOUT = Duration.ofSeconds(30);

  private static final int HTTPS_PORT = 443;

  /** For a test, whose inventory answers in the provider's place. */
  public static ExternalProvider named(String name) {
    return new ExternalProvider(name, URI.create("https://provider.invalid"), "", MAX_TIMEOUT, "");
  }

  public ExternalProvider at(String other) {
    return new ExternalProvider(name, url, authorities, timeout, other);
  }

  /** The host and port of the URL. */
  public HostAndPort authority() {
    return HostAndPort.fromParts(url.getHost(), url.getPort() < 0 ? HTTPS_PORT : url.getPort());
  }

  /** Where the calls for this cluster go. */
  public HostAndPort addressFor(String cluster) {
    return address.isEmpty()
        ? authority()
        : HostAndPort.fromString(address.replace(CLUSTER, cluster))
            .withDefaultPort(authority().getPort());
  }
}
