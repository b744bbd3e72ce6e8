package dev.fleetgate.gateway.image.http;

import com.google.common.base.Ascii;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/**
 * A URL's scheme, host and port.
 *
 * @param host in lower case; an IPv6 address has its brackets
 */
public record Origin(boolean tls, String host, int port) {
  /** Throws a {@link RemoteFailure} unless it is a plain HTTP or HTTPS URL. */
  public static Origin of(URI url) {
    String scheme = Ascii.toLowerCase(String.valueOf(url.getScheme()));
    boolean tls = scheme.equals("https");
    int port = url.getPort() < 0 ? defaultPort(tls) : url.getPort();
    if (!(tls || scheme.equals("http"))
        || url.getHost() == null
        || url.getRawUserInfo() != null
        || port < 1
        || port > 65_535) {
      throw malformed();
    }
    return new Origin(tls, Ascii.toLowerCase(url.getHost()), port);
  }

  /** Resolves a URL that a server sent. Throws a {@link RemoteFailure} if it is malformed. */
  public static URI resolve(URI base, String reference) {
    // URI.resolve drops the path's last segment before a bare query.
    return base.resolve(
        parse(reference.startsWith("?") ? base.getRawPath() + reference : reference));
  }

  public static URI parse(String url) {
    try {
      return new URI(url);
    } catch (URISyntaxException error) {
      throw malformed();
    }
  }

  private static RemoteFailure malformed() {
    return new RemoteFailure(
        Reason.REFUSED, "a registry's address, or one that it gave, is no valid HTTP or HTTPS URL");
  }

  private static int defaultPort(boolean tls) {
    return tls ? 443 : 80;
  }

  /** The ways in which a configuration or a policy can name it in full. */
  List<String> names() {
    String withPort = host + ":" + port;
    return port == defaultPort(tls) ? List.of(host, withPort) : List.of(withPort);
  }

  @Override
  public String toString() {
    return names().get(0);
  }
}
