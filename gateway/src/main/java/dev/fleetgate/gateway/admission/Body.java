package dev.fleetgate.gateway.admission;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import dev.fleetgate.gateway.fleet.BytesInFlight;
import dev.fleetgate.gateway.judge.Deadline;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.Arrays;

/** Reads a request's body within its limits, and holds its cluster's bytes until it is released. */
final class Body {
  /** An UPDATE carries two objects of up to 3 MiB. */
  static final int MAX_BYTES = 8 << 20;

  private static final long MAX_MILLIS = 5000;

  /** What even an empty request costs to keep, so that their number is bounded too. */
  private static final int OVERHEAD = 4096;

  private static final int FIRST_BUFFER = 64 << 10;

  private final BytesInFlight.Share share;
  private final Promise<byte[]> read = Promise.promise();
  private long taken;
  private long reserved;
  private byte[] bytes = new byte[0];
  private int length;

  Body(BytesInFlight.Share share) {
    this.share = share;
  }

  /**
   * Throws if the headers already show that it will not be read; else the future may fail with a
   * refusal.
   */
  Future<byte[]> read(Station station, HttpServerRequest request, Deadline deadline)
      throws Refusal {
    Vertx vertx = station.vertx();
    String header = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    long announced =
        header == null ? 0 : requireNonNullElse(Longs.tryParse(header), Long.MAX_VALUE);
    reserve(announced, 429);
    if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
      request.response().writeContinue();
    }
    long timer =
        vertx.setTimer(
            Math.min(MAX_MILLIS, deadline.millisLeft()),
            unused -> read.tryFail(new Refusal(408, "the body did not arrive in time")));
    request
        .handler(new Paced(station.queue(), share, request, this::append))
        .exceptionHandler(error -> read.tryFail(new Refusal(400, "the body broke off")))
        .endHandler(
            end -> read.tryComplete(length == bytes.length ? bytes : Arrays.copyOf(bytes, length)))
        .resume();
    return read.future().andThen(done -> vertx.cancelTimer(timer));
  }

  private void append(Buffer chunk) {
    if (read.future().isComplete()) {
      return;
    }
    try {
      long needed = (long) length + chunk.length();
      if (needed > reserved) {
        // Only a body of unannounced length gets here, and 429 would promise that none of it was
        // read.
        reserve(Math.max(needed, Math.min(MAX_BYTES, 2 * reserved)), 503);
      }
      if (needed > bytes.length) {
        bytes = Arrays.copyOf(bytes, (int) Math.min(reserved, Math.max(FIRST_BUFFER, 4 * needed)));
      }
      chunk.getBytes(bytes, length);
      length += chunk.length();
    } catch (Refusal refusal) {
      read.tryFail(refusal);
    }
  }

  private void reserve(long size, int codeIfFull) throws Refusal {
    if (size < 0 || size > MAX_BYTES) {
      throw new Refusal(413, "the body is larger than " + (MAX_BYTES >> 20) + " MiB");
    }
    if (!share.tryTake(size + OVERHEAD - taken)) {
      throw new Refusal(codeIfFull, "too many of this cluster's requests are in flight");
    }
    taken = size + OVERHEAD;
    reserved = size;
  }

  int size() {
    return length;
  }

  void release() {
    share.give(taken);
    taken = 0;
  }
}
