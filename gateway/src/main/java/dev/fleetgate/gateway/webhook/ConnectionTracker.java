package dev.fleetgate.gateway.webhook;

import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One event loop's connections. An API server does not repeat a POST that meets a closing
 * connection, so before a stop it is asked to close them itself.
 */
final class ConnectionTracker {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionTracker.class);
  private static final Duration FIRST_REQUEST_TIMEOUT = Duration.ofSeconds(10);
  private static final long HTTP2_NO_ERROR = 0;

  private final Vertx vertx;
  private final Map<HttpConnection, Long> firstRequestTimers = new HashMap<>();
  private final Set<HttpConnection> multiplexed = new HashSet<>();
  private final Set<HttpConnection> open = new HashSet<>();
  private final Set<HttpConnection> outdated = new HashSet<>();
  private @Nullable Promise<Void> noneOpen;
  private boolean stopping;

  ConnectionTracker(Vertx vertx) {
    this.vertx = vertx;
  }

  /** Times the first request here, as a sender that stalls in its headers reaches no handler. */
  void opened(HttpConnection connection) {
    firstRequestTimers.put(
        connection, vertx.setTimer(FIRST_REQUEST_TIMEOUT.toMillis(), timer -> connection.close()));
    open.add(connection);
    connection.closeHandler(closed -> forget(connection));
    connection.exceptionHandler(error -> LOG.debug("a connection failed", error));
  }

  /** For a connection that has closed, or has become an agent's tunnel. */
  void forget(HttpConnection connection) {
    cancelTimer(connection);
    multiplexed.remove(connection);
    open.remove(connection);
    outdated.remove(connection);
    if (noneOpen != null) {
      whenNoneOpen(noneOpen);
    }
  }

  void whenNoneOpen(Promise<Void> promise) {
    noneOpen = promise;
    if (open.isEmpty()) {
      promise.tryComplete();
    }
  }

  void received(HttpServerRequest request) {
    boolean first = cancelTimer(request.connection());
    if (request.version() != HttpVersion.HTTP_2) {
      HttpServerResponse response = request.response();
      response.headersEndHandler(
          unused -> {
            if (isEnding(request.connection())) {
              response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
            }
          });
    } else if (first && isEnding(request.connection())) {
      sendGoAway(request.connection());
    } else if (first) {
      multiplexed.add(request.connection());
    }
  }

  private boolean isEnding(HttpConnection connection) {
    return stopping || outdated.contains(connection);
  }

  /** Every request is still answered, but no connection is to be used again. */
  void announceShutdown() {
    stopping = true;
    renew();
  }

  /** The same, for the connections that are open now. */
  void renew() {
    outdated.addAll(open);
    List.copyOf(multiplexed).forEach(ConnectionTracker::sendGoAway);
    multiplexed.clear();
  }

  /** The highest stream number refuses none of the requests that are on their way. */
  @SuppressWarnings("deprecation") // Its successor, shutdown, would drop those requests.
  private static void sendGoAway(HttpConnection connection) {
    connection.goAway(HTTP2_NO_ERROR, Integer.MAX_VALUE);
  }

  private boolean cancelTimer(HttpConnection connection) {
    Long timer = firstRequestTimers.remove(connection);
    if (timer != null) {
      vertx.cancelTimer(timer);
    }
    return timer != null;
  }
}
