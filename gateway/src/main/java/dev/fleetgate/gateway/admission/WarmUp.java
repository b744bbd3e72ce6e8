package dev.fleetgate.gateway.admission;

import com.google.common.net.InetAddresses;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.net.InetAddress;

/**
 * Calls the admission port once from within. A JVM's first handshake takes many times as long as
 * the next, and in a rolling restart all of an API server's connections would wait for it.
 */
public final class WarmUp {
  private WarmUp() {}

  public static Future<?> of(Vertx vertx, String boundHost, int port) {
    String host =
        InetAddresses.isInetAddress(boundHost)
                && InetAddresses.forString(boundHost).isAnyLocalAddress()
            ? InetAddress.getLoopbackAddress().getHostAddress()
            : boundHost;
    return Future.join(
        call(vertx, host, port, HttpVersion.HTTP_1_1), call(vertx, host, port, HttpVersion.HTTP_2));
  }

  /**
   * The path is no route, so nothing is counted; and as nothing is told, any certificate will do.
   */
  private static Future<?> call(Vertx vertx, String host, int port, HttpVersion version) {
    HttpClientAgent client =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setSsl(true)
                .setTrustAll(true)
                .setVerifyHost(false)
                .setUseAlpn(true)
                .setProtocolVersion(version));
    return client
        .request(HttpMethod.POST, port, host, "/")
        .compose(request -> request.send().compose(HttpClientResponse::end))
        .eventually(client::close);
  }
}
