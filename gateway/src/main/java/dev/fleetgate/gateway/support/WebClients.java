package dev.fleetgate.gateway.support;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import io.vertx.ext.web.client.WebClient;
import io.vertx.ext.web.client.WebClientOptions;
import java.time.Duration;
import java.util.function.Function;

/** Makes the clients for all HTTP calls but those to API servers. None follows a redirect. */
public final class WebClients {
  private WebClients() {}

  public static WebClient create(Vertx vertx, WebClientOptions options) {
    return WebClient.create(vertx, options.setFollowRedirects(false));
  }

  /**
   * For calls that share connections. A WebClient cannot hang up on one answer, and would go on
   * reading an endless one.
   */
  public static HttpClient pooled(Vertx vertx, HttpClientOptions options, PoolOptions pool) {
    return vertx
        .httpClientBuilder()
        .with(options)
        .with(pool)
        // The call on a broken connection fails with the same cause.
        .withConnectHandler(connection -> connection.exceptionHandler(thrown -> {}))
        .build();
  }

  /**
   * Makes calls on a client of their own, and closes it when they end or the limit passes. A
   * request's own timeout would not end an answer that trickles.
   */
  public static <T> Future<T> call(
      Vertx vertx, WebClientOptions options, Duration limit, Function<WebClient, Future<T>> calls) {
    WebClient client = create(vertx, options);
    return Future.succeededFuture(client)
        .compose(calls)
        .timeout(limit)
        .andThen(unused -> client.close());
  }
}
