package dev.fleetgate.gateway.image.http;

import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.WriteStream;

/** Collects an answer within its lookup's budget. A failed write closes the connection. */
record MeteredBody(Buffer bytes, Origin origin, int mebibytes, ReceiveBudget.Part memory)
    implements WriteStream<Buffer> {
  @Override
  public Future<Void> write(Buffer chunk) {
    if (bytes.length() + chunk.length() > mebibytes << 20) {
      return Future.failedFuture(
          new RemoteFailure(
              Reason.TOO_LARGE, "an answer of " + origin + " is above " + mebibytes + " MiB"));
    }
    try {
      memory.take(chunk.length());
    } catch (RemoteFailure noRoom) {
      return Future.failedFuture(noRoom);
    }
    bytes.appendBuffer(chunk);
    return Future.succeededFuture();
  }

  @Override
  public Future<Void> end() {
    return Future.succeededFuture();
  }

  @Override
  public boolean writeQueueFull() {
    return false;
  }

  @Override
  public MeteredBody setWriteQueueMaxSize(int size) {
    return this;
  }

  @Override
  public MeteredBody drainHandler(Handler<Void> handler) {
    return this;
  }

  @Override
  public MeteredBody exceptionHandler(Handler<Throwable> handler) {
    return this;
  }
}
