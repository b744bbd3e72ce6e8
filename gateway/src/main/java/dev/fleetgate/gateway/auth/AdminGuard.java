package dev.fleetgate.gateway.auth;

import com.google.common.net.InetAddresses;
import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.config.ServerSettings;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands before all of the admin port's routes, and lets only probes and metrics by unasked. */
public final class AdminGuard implements Handler<RoutingContext> {
  private static final Logger LOG = LoggerFactory.getLogger(AdminGuard.class);
  private static final Set<String> OPEN = Set.of("/healthz", "/readyz", "/metrics");
  private static final List<String> CHALLENGES =
      List.of("Basic realm=\"Fleetgate\", charset=\"UTF-8\"", "Bearer realm=\"Fleetgate\"");
  private static final String CLOSED =
      "the admin port is not bound to loopback, so it serves only /healthz, /readyz and /metrics"
          + " until admin.tokenFile is set";

  private final @Nullable AdminToken token;
  private final String boundHost;
  private final boolean loopback;

  /** Blocks on the token's file, and on resolving the host. */
  public AdminGuard(ServerSettings.Admin settings) throws CannotRunException {
    this.token = settings.tokenFile() == null ? null : new AdminToken(settings.tokenFile());
    this.boundHost = settings.listener().host();
    try {
      this.loopback =
          Stream.of(InetAddress.getAllByName(boundHost)).allMatch(InetAddress::isLoopbackAddress);
    } catch (UnknownHostException error) {
      throw new CannotRunException(
          "cannot listen on " + boundHost + ": the host is unknown", error);
    }
    if (token == null && !loopback) {
      LOG.warn(CLOSED);
    }
  }

  /** What this replica shows to its peers; empty if there is no token. */
  public String currentToken() {
    return token == null ? "" : token.current();
  }

  /** Takes a changed token. It blocks, is for one thread, and reports its own failures. */
  public void poll() {
    if (token != null) {
      token.poll();
    }
  }

  @Override
  public void handle(RoutingContext routing) {
    String path;
    try {
      path = routing.normalizedPath();
    } catch (IllegalArgumentException brokenEscape) {
      refuse(routing, 400, "the URL is malformed");
      return;
    }
    if (OPEN.contains(path)) {
      routing.next();
    } else if (token != null) {
      if (token.isIn(routing.request().getHeader(HttpHeaders.AUTHORIZATION))) {
        routing.next();
      } else {
        routing.response().putHeader("WWW-Authenticate", CHALLENGES);
        refuse(
            routing, 401, "send the admin token as a bearer token, or as the password of any user");
      }
    } else if (!loopback) {
      refuse(routing, 403, CLOSED);
    } else if (namesLoopback(routing.request().authority())) {
      routing.next();
    } else {
      refuse(
          routing,
          403,
          "without admin.tokenFile, the Host header must be localhost or a loopback address");
    }
  }

  /** A web page can point a name of its own at 127.0.0.1, so no name is looked up. */
  private boolean namesLoopback(@Nullable HostAndPort authority) {
    if (authority == null) {
      return false;
    }
    String host = authority.host();
    return host.equalsIgnoreCase("localhost")
        || host.equalsIgnoreCase(boundHost)
        || (InetAddresses.isUriInetAddress(host)
            && InetAddresses.forUriString(host).isLoopbackAddress());
  }

  private static void refuse(RoutingContext routing, int code, String cause) {
    routing
        .response()
        .setStatusCode(code)
        .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
        .end(cause + "\n");
  }
}
