package dev.fleetgate.gateway.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.tls.FixedKeyManager;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(VertxExtension.class)
class ServerTlsTest {
  private static final Identity ISSUER = Identity.authority("issuer");
  private static final String JDK = "sun.security.ssl";

  @ParameterizedTest
  @ValueSource(strings = {"EC", "RSA", "Ed25519"})
  void servesEachKeyInEachVersionWithAnEngineThatCan(
      String algorithm, Vertx vertx, @TempDir Path folder) throws IOException {
    Path authority = new Workspace(folder).write("ca.crt", ISSUER.pem());
    Identity server = ISSUER.server("CN=gateway", algorithm);
    AtomicBoolean needsCertificates = new AtomicBoolean();
    HttpServerOptions options =
        new HttpServerOptions()
            .setSsl(true)
            .setUseAlpn(true)
            .setSslEngineOptions(new ServerTls(needsCertificates::get))
            .setKeyCertOptions(
                KeyCertOptions.wrap(
                    new FixedKeyManager(server.chain(), server.keys().getPrivate())));
    int port =
        vertx
            .createHttpServer(options)
            .requestHandler(
                request -> request.response().end(request.sslSession().getClass().getPackageName()))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    boolean boring = System.getProperty("os.name").equals("Linux") && !algorithm.equals("Ed25519");
    for (String version : List.of("TLSv1.2", "TLSv1.3")) {
      needsCertificates.set(false);
      assertThat(get(authority, port, version)).endsWith(boring ? "io.netty.handler.ssl" : JDK);
      needsCertificates.set(true);
      assertThat(get(authority, port, version)).endsWith(JDK);
    }
  }

  private static String get(Path authority, int port, String version) throws IOException {
    try (SSLSocket socket =
        (SSLSocket)
            Endpoint.trusting(authority).getSocketFactory().createSocket("127.0.0.1", port)) {
      socket.setSoTimeout(30_000);
      socket.setEnabledProtocols(new String[] {version});
      socket
          .getOutputStream()
          .write("GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n".getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void anOpenConnectionIsReplacedWhenTheFirstClusterNeedsACertificate(@TempDir Path folder)
      throws Exception {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("gold.yaml", Workspace.shop("gold"));
    workspace.write("clients.crt", ISSUER.pem());
    String open = "{name: open, snapshot: gold.yaml, auth: none}";
    String review = Reviews.review(Reviews.request("shop", "gold"));
    try (Gateway gateway = Gateway.start(workspace.configure(open))) {
      Endpoint caller = Endpoint.of(gateway, ISSUER.client("CN=east", "Ed25519").keyManagers());
      assertThat(caller.post("/clusters/east/validate", review).statusCode()).isEqualTo(404);

      workspace.configure(
          open,
          "{name: east, snapshot: gold.yaml, auth: {clientCertificate: {caFile: clients.crt}}}");

      await()
          .atMost(Jar.TIMEOUT)
          .until(() -> caller.post("/clusters/east/validate", review).statusCode() == 200);
    }
  }
}
