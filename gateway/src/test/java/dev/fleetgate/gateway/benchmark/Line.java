package dev.fleetgate.gateway.benchmark;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;

import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.RequestOptions;

/** One of a cluster's connections. As with an API server, it carries one review at a time. */
final class Line {
  /** A server's reply. */
  record Reply(int status, Buffer body) {}

  private final HttpClientConnection connection;
  private final RequestOptions request;

  Line(HttpClientConnection connection, Route route) {
    this.connection = connection;
    this.request =
        new RequestOptions()
            .setMethod(HttpMethod.POST)
            .setURI(route.path() + "?timeout=3s")
            .putHeader("Content-Type", "application/json")
            .putHeader("Accept", "application/json, */*")
            .putHeader("User-Agent", "kube-apiserver-admission")
            .putHeader("Authorization", "Bearer " + route.token());
  }

  Future<Reply> send(Review review) {
    return connection
        .request(request)
        .compose(request -> request.send(review.body()).compose(Line::read));
  }

  private static Future<Reply> read(HttpClientResponse response) {
    return response.body().map(body -> new Reply(response.statusCode(), body));
  }
}
