package dev.fleetgate.gateway.testing;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;

/** A server's whole reply. */
public record Reply(int status, Buffer body) {
  /** Reads in the same step as it sends, as Vert.x drops a body that nobody waits for. */
  public static Future<Reply> to(HttpClientRequest request, Buffer sent) {
    return request
        .send(sent)
        .compose(response -> response.body().map(body -> new Reply(response.statusCode(), body)));
  }
}
