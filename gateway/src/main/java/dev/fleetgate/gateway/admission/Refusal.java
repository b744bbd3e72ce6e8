package dev.fleetgate.gateway.admission;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;

/** An answer that is not a verdict: an HTTP error with its cause. */
final class Refusal extends Exception {
  /** A sender that is cut off at once may never read why. */
  private static final long MILLIS_TO_FINISH_SENDING = 1000;

  private static final long HTTP2_CANCEL = 8;

  private final int code;

  Refusal(int code, String cause) {
    super(cause, null, false, false);
    this.code = code;
  }

  static Refusal callerLeft() {
    return new Refusal(408, "the caller left before its turn");
  }

  int code() {
    return code;
  }

  /** What is left of the body is thrown away. */
  void send(Station station, HttpServerRequest request) {
    Vertx vertx = station.vertx();
    HttpServerResponse response = request.response();
    if (response.closed() || response.ended()) {
      return;
    }
    if (!request.isEnded()) {
      long timer = vertx.setTimer(MILLIS_TO_FINISH_SENDING, unused -> cutOff(request));
      request
          .handler(new Paced(station.queue(), Refusal.class, request, chunk -> {}))
          .exceptionHandler(gone -> {})
          .endHandler(end -> vertx.cancelTimer(timer))
          .resume();
    }
    if (code == 401) {
      response.putHeader("WWW-Authenticate", "Bearer");
    }
    response
        .setStatusCode(code)
        .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
        .putHeader("X-Content-Type-Options", "nosniff")
        .end(getMessage() + "\n");
  }

  private static void cutOff(HttpServerRequest request) {
    if (request.version() == HttpVersion.HTTP_2) {
      request.response().reset(HTTP2_CANCEL);
    } else {
      request.connection().close();
    }
  }
}
