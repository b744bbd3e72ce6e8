package dev.fleetgate.gateway.peers;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.fleetgate.gateway.judge.Deadline;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.RequestOptions;
import java.time.Duration;
import java.util.concurrent.TimeoutException;

/** One question, to be put to any number of addresses. No redirect is followed. */
record Call(HttpClient client, String self, String token, String uri, Duration patience) {
  static final int LARGEST_ANSWER = 32 << 20;
  private static final int LONGEST_ERROR = 200;

  /** It never fails. */
  Future<Reply> to(HostAndPort address) {
    String url = "http://" + address;
    Deadline deadline = Deadline.in(patience);
    RequestOptions options =
        new RequestOptions()
            .setHost(address.getHost())
            .setPort(address.getPort())
            .setURI(uri)
            .setConnectTimeout(patience.toMillis())
            .putHeader(Peers.REPLICA, self);
    if (!token.isEmpty()) {
      options.putHeader("Authorization", "Bearer " + token);
    }
    return client
        .request(options)
        .compose(request -> send(request, url, deadline))
        .otherwise(error -> new Reply.Failed(url, cause(error)));
  }

  private Future<Reply> send(HttpClientRequest request, String url, Deadline deadline) {
    return request
        .send()
        .compose(response -> body(response).map(body -> reply(url, response, body)))
        .timeout(Duration.ofMillis(deadline.millisLeft()))
        .onFailure(error -> request.reset());
  }

  private static Future<Buffer> body(HttpClientResponse response) {
    Promise<Buffer> whole = Promise.promise();
    Buffer body = Buffer.buffer();
    response
        .exceptionHandler(whole::tryFail)
        .endHandler(end -> whole.tryComplete(body))
        .handler(
            chunk -> {
              if (body.length() + chunk.length() > LARGEST_ANSWER) {
                whole.tryFail("the answer is above " + (LARGEST_ANSWER >> 20) + " MiB");
              } else {
                body.appendBuffer(chunk);
              }
            });
    return whole.future();
  }

  private Reply reply(String url, HttpClientResponse response, Buffer body) {
    String replica = response.getHeader(Peers.REPLICA);
    if (response.statusCode() >= 300) {
      String said = body.getString(0, Math.min(body.length(), LONGEST_ERROR)).strip();
      return new Reply.Failed(
          url, "HTTP " + response.statusCode() + (replica == null ? "" : ": " + said));
    }
    if (replica == null) {
      return new Reply.Failed(url, "the answer is not a replica's");
    }
    return replica.equals(self) ? new Reply.Self(url) : new Reply.Answered(url, replica, body);
  }

  private String cause(Throwable error) {
    return error instanceof TimeoutException
        ? "no answer within " + patience.toMillis() + " ms"
        : requireNonNullElse(error.getMessage(), error.getClass().getSimpleName());
  }
}
