package dev.fleetgate.gateway.externaldata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/**
 * An external data provider on loopback, which demands a client certificate. A key that starts with
 * "bad" gets an error, and any other gets its own text with "-ok" after it.
 */
final class TestProvider implements AutoCloseable {
  static final String HOST = "checker.security.svc";

  /** What one call asked, and the subject of its client certificate. */
  record Call(List<String> keys, String client) {}

  /** Answers in the provider's place. */
  interface Behaviour {
    void answer(HttpExchange exchange, List<String> keys) throws IOException, InterruptedException;
  }

  final List<Call> calls = new CopyOnWriteArrayList<>();
  volatile Behaviour behaviour = TestProvider::answer;

  /** The CA of the clients that it trusts, which is read at each handshake. */
  volatile Path clientAuthority;

  private final Identity authority = Identity.authority("provider CA");
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer server;

  TestProvider() throws IOException, GeneralSecurityException {
    SSLContext tls = SSLContext.getInstance("TLSv1.3");
    tls.init(
        authority.server("CN=" + HOST).keyManagers(), new TrustManager[] {new Clients()}, null);
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(tls) {
          @Override
          public void configure(HttpsParameters parameters) {
            SSLParameters own = tls.getDefaultSSLParameters();
            own.setNeedClientAuth(true);
            parameters.setSSLParameters(own);
          }
        });
    server.setExecutor(threads);
    server.createContext("/check", this::handle);
    server.start();
  }

  String address() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  /** A Provider whose URL has this host. */
  String manifest(String name, String host, int timeout) {
    return """
        apiVersion: externaldata.gatekeeper.sh/v1beta1
        kind: Provider
        metadata: {name: %s}
        spec: {url: "https://%s:8090/check", timeout: %d, caBundle: %s}
        """
        .formatted(
            name,
            host,
            timeout,
            Base64.getEncoder().encodeToString(authority.pem().getBytes(UTF_8)));
  }

  List<List<String>> asked() {
    return calls.stream().map(Call::keys).toList();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Value request = Json.parse(exchange.getRequestBody().readAllBytes());
      if (!request.at("kind").text().equals("ProviderRequest")
          || !request.at("apiVersion").text().equals("externaldata.gatekeeper.sh/v1beta1")
          || !exchange.getRequestMethod().equals("POST")) {
        send(exchange, 400, "");
        return;
      }
      List<String> keys =
          request.at("request").at("keys").items().stream().map(Value::text).toList();
      calls.add(
          new Call(keys, ((HttpsExchange) exchange).getSSLSession().getPeerPrincipal().getName()));
      behaviour.answer(exchange, keys);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  static void answer(HttpExchange exchange, List<String> keys) throws IOException {
    Value items =
        ListValue.from(
            keys,
            key ->
                MapValue.builder()
                    .put("key", key)
                    .put(
                        key.startsWith("bad") ? "error" : "value",
                        key.startsWith("bad") ? "is unsigned" : key + "-ok")
                    .build());
    send(
        exchange,
        200,
        "{\"response\": {\"idempotent\": true, \"items\": " + Json.text(items) + "}}");
  }

  static void send(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
    exchange.getResponseBody().write(bytes);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }

  private final class Clients implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      try (InputStream pem = Files.newInputStream(clientAuthority)) {
        KeyStore roots = KeyStore.getInstance("JKS");
        roots.load(null, null);
        roots.setCertificateEntry(
            "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(roots);
        ((X509TrustManager) factory.getTrustManagers()[0]).checkClientTrusted(chain, type);
      } catch (IOException | GeneralSecurityException untrusted) {
        throw new CertificateException(untrusted);
      }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      throw new CertificateException("it calls no server");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
