package dev.fleetgate.gateway.image.http;

import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;

/** Collects an answer's body within a limit and its lookup's budget, or else hangs up. */
public record MeteredBody(Origin origin, int mebibytes, ReceiveBudget.Part memory) {
  /** Call it as soon as the response arrives, since Vert.x drops a body that nobody reads. */
  public Future<Buffer> read(HttpClientResponse response) {
    Promise<Buffer> whole = Promise.promise();
    Buffer body = Buffer.buffer();
    response
        .exceptionHandler(whole::tryFail)
        .handler(
            chunk -> {
              try {
                append(body, chunk);
              } catch (RemoteFailure noRoom) {
                if (whole.tryFail(noRoom)) {
                  response.request().connection().close();
                }
              }
            })
        .endHandler(end -> whole.tryComplete(body));
    return whole.future();
  }

  private void append(Buffer body, Buffer chunk) {
    if (body.length() + chunk.length() > mebibytes << 20) {
      throw new RemoteFailure(
          Reason.TOO_LARGE, "an answer of " + origin + " is above " + mebibytes + " MiB");
    }
    memory.take(chunk.length());
    body.appendBuffer(chunk);
  }
}
