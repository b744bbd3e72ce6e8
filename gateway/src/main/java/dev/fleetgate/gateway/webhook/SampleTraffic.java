package dev.fleetgate.gateway.webhook;

import dev.fleetgate.gateway.support.WebClients;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import io.vertx.core.net.SSLEngineOptions;
import java.net.InetAddress;
import java.util.List;
import java.util.function.IntPredicate;

/** Sends {@link SamplePods} to an admission port of this process, as an API server would. */
public final class SampleTraffic {
  /** The only address that it calls, so it has no certificate to check. */
  public static final String HOST = InetAddress.getLoopbackAddress().getHostAddress();

  /** One review in so many goes to the mutating route. */
  private static final int MUTATE_EVERY = 5;

  private final List<Buffer> reviews = SamplePods.reviews();
  private final Vertx vertx;
  private final int port;
  private final String token;

  /** The JDK's TLS is slow at first, and compiling it would delay the code that is to be warmed. */
  private volatile boolean nativeTls = OpenSSLEngineOptions.isAvailable();

  public SampleTraffic(Vertx vertx, int port, String token) {
    this.vertx = vertx;
    this.port = port;
    this.token = token;
  }

  /**
   * Opens a connection, and sends one review after another while {@code more} accepts the number
   * sent so far. Gives the number of those that got a verdict, as opposed to an HTTP error.
   */
  public Future<Integer> send(String cluster, HttpVersion version, IntPredicate more) {
    if (!nativeTls) {
      return send(cluster, version, more, new JdkSSLEngineOptions());
    }
    return send(cluster, version, more, new OpenSSLEngineOptions())
        .recover(
            error -> {
              // BoringSSL refuses a server's Ed25519 or P-521 key.
              nativeTls = false;
              return send(cluster, version, more);
            });
  }

  private Future<Integer> send(
      String cluster, HttpVersion version, IntPredicate more, SSLEngineOptions tls) {
    HttpClientOptions options =
        new HttpClientOptions()
            .setSsl(true)
            .setSslEngineOptions(tls)
            .setTrustAll(true)
            .setVerifyHost(false)
            .setUseAlpn(true)
            .setProtocolVersion(version);
    Connection connection =
        new Connection(WebClients.pooled(vertx, options, new PoolOptions()), cluster, more);
    vertx.runOnContext(unused -> connection.sendNext());
    return connection.done.future().eventually(connection.client::close);
  }

  /** Its state belongs to one event loop. */
  private final class Connection {
    private final Promise<Integer> done = Promise.promise();
    private final HttpClient client;
    private final String cluster;
    private final IntPredicate more;
    private int sent;
    private int judged;

    Connection(HttpClient client, String cluster, IntPredicate more) {
      this.client = client;
      this.cluster = cluster;
      this.more = more;
    }

    void sendNext() {
      if (!more.test(sent)) {
        done.complete(judged);
        return;
      }
      Buffer review = reviews.get(sent % reviews.size());
      String route = sent++ % MUTATE_EVERY == 1 ? "mutate" : "validate";
      RequestOptions request =
          new RequestOptions()
              .setMethod(HttpMethod.POST)
              .setHost(HOST)
              .setPort(port)
              .setURI("/clusters/" + cluster + "/" + route + "?timeout=1s")
              .putHeader(HttpHeaders.AUTHORIZATION, "Bearer " + token)
              .putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
      client
          .request(request)
          .compose(call -> call.send(review).compose(response -> response.body().map(response)))
          .onComplete(this::answered, done::fail);
    }

    private void answered(HttpClientResponse response) {
      judged += response.statusCode() == 200 ? 1 : 0;
      sendNext();
    }
  }
}
