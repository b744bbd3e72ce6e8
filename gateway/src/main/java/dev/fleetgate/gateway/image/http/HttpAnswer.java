package dev.fleetgate.gateway.image.http;

import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.net.URI;
import java.util.Objects;

/**
 * A whole answer.
 *
 * @param url where it came from, after any redirect
 */
public record HttpAnswer(URI url, int status, MultiMap headers, Buffer body) {
  /** Empty if it is missing. */
  public String header(String name) {
    return Objects.requireNonNullElse(headers.get(name), "");
  }

  /** For a status that the caller has no use for. The body is not quoted: it may hold anything. */
  public RemoteFailure unexpected() {
    return new RemoteFailure(
        status == 401 || status == 403 ? Reason.UNAUTHORIZED : Reason.UNREACHABLE,
        Origin.of(url) + " answered " + status);
  }

  @Override
  public String toString() {
    return status + " from " + url.getHost();
  }
}
