package dev.fleetgate.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Calls a running gateway, trusting only the given CA. */
public final class Endpoint {
  private final Path authority;
  private final int admissionPort;
  private final int adminPort;
  private final SSLContext trust;
  private final HttpClient client;

  public Endpoint(Path authority, int admissionPort, int adminPort, KeyManager... identity) {
    this.authority = authority;
    this.admissionPort = admissionPort;
    this.adminPort = adminPort;
    this.trust = trusting(authority, identity);
    this.client =
        HttpClient.newBuilder().sslContext(trust).version(HttpClient.Version.HTTP_1_1).build();
  }

  public static Endpoint of(Gateway gateway, KeyManager... identity) {
    return new Endpoint(
        gateway.stateDir().resolve("ca.crt"),
        gateway.admissionPort(),
        gateway.adminPort(),
        identity);
  }

  /** {@code identity} is what the client shows of itself. */
  public static SSLContext trusting(Path authority, KeyManager... identity) {
    try (InputStream pem = Files.newInputStream(authority)) {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        store.setCertificateEntry("ca-" + store.size(), each);
      }
      TrustManagerFactory managers =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(identity, managers.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException error) {
      throw new IllegalStateException(error);
    }
  }

  /** A client of the admission port, with one connection and no identity. */
  public HttpClientAgent overHttp2(Vertx vertx) {
    return vertx.createHttpClient(
        new HttpClientOptions()
            .setSsl(true)
            .setUseAlpn(true)
            .setProtocolVersion(HttpVersion.HTTP_2)
            .setDefaultHost("127.0.0.1")
            .setDefaultPort(admissionPort)
            .setTrustOptions(new PemTrustOptions().addCertPath(authority.toString())));
  }

  public Endpoint whenReady() {
    await().atMost(Jar.TIMEOUT).until(() -> admin("/readyz").statusCode() == 200);
    return this;
  }

  public String url(String path) {
    return "https://127.0.0.1:" + admissionPort + path;
  }

  /** {@code headers} are names and values in turn. */
  public CompletableFuture<HttpResponse<String>> postLater(
      String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url(path)))
            .POST(HttpRequest.BodyPublishers.ofString(body));
    return send(headers.length == 0 ? request : request.headers(headers));
  }

  public HttpResponse<String> post(String path, String body, String... headers) {
    return postLater(path, body, headers).join();
  }

  /** The {@code response} that a cluster's request gets from validation. */
  public Value validate(String cluster, MapValue request, String... headers) {
    return responseOf(
        post("/clusters/" + cluster + "/validate?timeout=10s", Reviews.review(request), headers));
  }

  public static Value responseOf(HttpResponse<String> answer) {
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return Json.parse(answer.body()).at("response");
  }

  /** "allowed", or a denial's code and message. */
  public static String verdict(Value response) {
    Value status = response.at("status");
    return response.at("allowed") == BoolValue.TRUE
        ? "allowed"
        : Json.text(status.at("code")) + " " + status.at("message").text();
  }

  public String verdict(String cluster, String namespace, String tier, String... headers) {
    return verdict(validate(cluster, Reviews.request(namespace, tier), headers));
  }

  public HttpResponse<String> admin(String path, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + adminPort + path));
    return send(headers.length == 0 ? request : request.headers(headers)).join();
  }

  public Value status() {
    return Json.parse(admin("/api/v1/clusters").body());
  }

  /** The value of the series written just so, such as {@code name{a="b"}}; NaN if there is none. */
  public double metric(String series) {
    return admin("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .findFirst()
        .orElse(Double.NaN);
  }

  /** A TLS connection on which the start of a request has been sent. */
  public Socket begin(String text) throws IOException {
    Socket socket = trust.getSocketFactory().createSocket("127.0.0.1", admissionPort);
    socket.setSoTimeout(30_000);
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return socket;
  }

  private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return client.sendAsync(
        request.timeout(Duration.ofSeconds(40)).build(), HttpResponse.BodyHandlers.ofString());
  }
}
