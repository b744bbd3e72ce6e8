package dev.fleetgate.gateway.image.http;

import io.vertx.core.http.HttpMethod;
import java.net.URI;

/**
 * One request. A text that it does not have is empty.
 *
 * @param form the encoded body of a POST
 * @param mebibytes the limit of the answer
 */
public record HttpCall(
    HttpMethod method, URI url, String accept, String authorization, String form, int mebibytes) {
  public static HttpCall of(HttpMethod method, URI url, String accept, int mebibytes) {
    return new HttpCall(method, url, accept, "", "", mebibytes);
  }

  public HttpCall authorized(String header) {
    return new HttpCall(method, url, accept, header, form, mebibytes);
  }

  /** The same request for another URL, with no credentials. */
  public HttpCall at(URI other) {
    return of(method, other, accept, mebibytes);
  }

  @Override
  public String toString() {
    return method + " " + url.getHost();
  }
}
