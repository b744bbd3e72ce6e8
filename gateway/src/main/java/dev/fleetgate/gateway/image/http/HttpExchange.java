package dev.fleetgate.gateway.image.http;

import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.SocketAddress;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** Sends a call to a given address, and reads the answer within its lookup's memory. */
record HttpExchange(HttpCall call, Origin origin, ReceiveBudget.Part memory) {
  Future<HttpAnswer> run(HttpClient client, String address, @Nullable ProxyOptions proxy) {
    return client
        .request(options(address).setProxyOptions(proxy))
        .compose(
            request ->
                (call.form().isEmpty() ? request.send() : request.send(call.form()))
                    .compose(this::read));
  }

  private RequestOptions options(String address) {
    URI url = URI.create(call.url().toASCIIString());
    RequestOptions options =
        new RequestOptions()
            .setMethod(call.method())
            .setServer(SocketAddress.inetSocketAddress(origin.port(), address))
            .setHost(origin.host())
            .setPort(origin.port())
            .setSsl(origin.tls())
            .setURI(
                (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
                    + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery()))
            .setFollowRedirects(false)
            .setIdleTimeout(HttpClients.SILENCE_SECONDS * 1000L)
            .putHeader("User-Agent", "fleetgate")
            .putHeader("Accept", call.accept());
    if (!call.authorization().isEmpty()) {
      options.putHeader("Authorization", call.authorization());
    }
    if (!call.form().isEmpty()) {
      options.putHeader("Content-Type", "application/x-www-form-urlencoded");
    }
    return options;
  }

  private Future<HttpAnswer> read(HttpClientResponse response) {
    return new MeteredBody(origin, call.mebibytes(), memory)
        .read(response)
        .map(body -> new HttpAnswer(call.url(), response.statusCode(), response.headers(), body));
  }
}
