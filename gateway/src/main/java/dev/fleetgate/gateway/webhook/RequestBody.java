package dev.fleetgate.gateway.webhook;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import dev.fleetgate.gateway.fleet.quota.BytesInFlight;
import dev.fleetgate.gateway.fleet.quota.ClusterQuota;
import dev.fleetgate.gateway.fleet.quota.LargeBodyLimiter;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.registry.support.ReadAhead;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads a request's body within its limits, and holds its cluster's bytes until it is released. */
final class RequestBody {
  /** An UPDATE carries two objects of up to 3 MiB. */
  static final int MAX_BYTES = 8 << 20;

  private static final long MAX_MILLIS = 5000;

  /** What even an empty request costs to keep, so that their number is bounded too. */
  private static final int OVERHEAD = 4096;

  private static final int FIRST_BUFFER = 64 << 10;

  /** About a third of a millisecond of parsing. */
  private static final int MAX_ON_EVENT_LOOP = 64 << 10;

  private final EventLoopState eventLoop;
  private final HttpServerRequest request;
  private final BytesInFlight.Share share;
  private final LargeBodyLimiter limiter;
  private final Promise<Void> read = Promise.promise();
  private LargeBodyLimiter.@Nullable Ticket ticket;
  private long taken;
  private long reserved;
  private byte[] bytes = new byte[0];
  private int length;

  RequestBody(EventLoopState eventLoop, HttpServerRequest request, ClusterQuota quota) {
    this.eventLoop = eventLoop;
    this.request = request;
    this.share = quota.bytes();
    this.limiter = quota.largeBodies();
  }

  /** The future may fail with an {@link HttpError}. */
  Future<Void> read(Deadline deadline) {
    String header = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    long announced =
        header == null ? 0 : requireNonNullElse(Longs.tryParse(header), Long.MAX_VALUE);
    // In HTTP/2, a paused stream would hold up the others of its connection.
    if (announced <= ReadAhead.MAX_BYTES
        || announced > MAX_BYTES
        || request.version() == HttpVersion.HTTP_2) {
      return readNow(announced, deadline);
    }
    try {
      reserve(ReadAhead.MAX_BYTES, 429);
    } catch (HttpError httpError) {
      return Future.failedFuture(httpError);
    }
    request.pause();
    return ticket()
        .mayRead(deadline.millisLeft() / 2)
        .compose(
            turn ->
                turn
                    ? readNow(announced, deadline)
                    : Future.failedFuture(
                        new HttpError(
                            429, "too many of this cluster's large requests are waiting")));
  }

  /** Too large to parse on an event loop. */
  boolean isLarge() {
    return length > MAX_ON_EVENT_LOOP;
  }

  /** For a large one. Half of the time is left for the parsing, lookups and the policies. */
  Future<?> turnToParse(Deadline deadline) {
    return ticket().mayParse(length, deadline.millisLeft() / 2);
  }

  /** Lets the cluster's next large body in. */
  void yieldSlot() {
    if (ticket != null) {
      ticket.leave();
      ticket = null;
    }
  }

  private LargeBodyLimiter.Ticket ticket() {
    if (ticket == null) {
      ticket = limiter.ticket(eventLoop.context());
    }
    return ticket;
  }

  private Future<Void> readNow(long announced, Deadline deadline) {
    if (request.response().closed()) {
      return Future.failedFuture(HttpError.callerLeft());
    }
    try {
      reserve(announced, 429);
    } catch (HttpError httpError) {
      return Future.failedFuture(httpError);
    }
    if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
      request.response().writeContinue();
    }
    // Most bodies come with their headers, and are read before this task runs.
    eventLoop.context().runOnContext(unused -> limitTime(deadline));
    request
        .handler(new ThrottledBodyReader(eventLoop.queue(), share, request, this::append))
        .exceptionHandler(error -> read.tryFail(new HttpError(400, "the body broke off")))
        .endHandler(end -> end())
        .resume();
    return read.future();
  }

  private void limitTime(Deadline deadline) {
    if (!read.future().isComplete()) {
      Vertx vertx = eventLoop.vertx();
      long timer =
          vertx.setTimer(
              Math.min(MAX_MILLIS, deadline.millisLeft()),
              unused -> read.tryFail(new HttpError(408, "the body did not arrive in time")));
      read.future().onComplete(done -> vertx.cancelTimer(timer));
    }
  }

  private void end() {
    if (!read.future().isComplete()) {
      bytes = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
      read.complete();
    }
  }

  /**
   * Once it is read. No future or callback may keep them, or {@link #discardBytes} frees nothing.
   */
  byte[] bytes() {
    return bytes;
  }

  /** Once it is parsed, so that a slow policy keeps no other body from being read. */
  void discardBytes() {
    bytes = new byte[0];
    if (taken > OVERHEAD) {
      share.release(taken - OVERHEAD);
      taken = OVERHEAD;
    }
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
    } catch (HttpError httpError) {
      read.tryFail(httpError);
    }
  }

  private void reserve(long size, int codeIfFull) throws HttpError {
    if (size < 0 || size > MAX_BYTES) {
      throw new HttpError(413, "the body is larger than " + (MAX_BYTES >> 20) + " MiB");
    }
    if (!share.tryTake(size + OVERHEAD - taken)) {
      throw new HttpError(codeIfFull, "too many of this cluster's requests are in flight");
    }
    taken = size + OVERHEAD;
    reserved = size;
  }

  void release() {
    share.release(taken);
    taken = 0;
    yieldSlot();
  }
}
