package dev.fleetgate.gateway.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.security.tls.PemFiles;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Link;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.agent.GatewayAccess;
import dev.fleetgate.registry.agent.GatewayDialer;
import dev.fleetgate.registry.kubeconfig.ApiEndpoint;
import dev.fleetgate.registry.kubeconfig.Kubeconfig;
import dev.fleetgate.registry.tunnel.AgentTunnels;
import dev.fleetgate.registry.tunnel.Frame;
import dev.fleetgate.registry.tunnel.TunnelProtocol;
import dev.fleetgate.registry.tunnel.TunnelRequest;
import dev.fleetgate.registry.tunnel.TunnelSocket;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.UpgradeRejectedException;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.net.PemTrustOptions;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who gets a tunnel on the admission port, and for how long. */
class AgentHandlerTest {
  private static final String EDGE = "e".repeat(32);
  private static final String STORE = "s".repeat(32);
  private static final String OTHERS =
      "{name: store, agent: {tokenFile: store.agent}, auth: none}, {name: lab, snapshot: lab.yaml, auth: none}";

  private final Vertx vertx = EventLoops.createSingle();
  private final List<Frame> calls = new CopyOnWriteArrayList<>();
  private Workspace workspace;
  private Gateway gateway;
  private Endpoint endpoint;
  private WebSocketClient client;
  private volatile String replica = "";

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("lab.yaml", Workspace.shop("gold"));
    workspace.write("edge.agent", EDGE);
    workspace.write("store.agent", STORE);
    gateway = Gateway.start(configure("0s"));
    endpoint = Endpoint.of(gateway);
    client =
        vertx.createWebSocketClient(
            new WebSocketClientOptions()
                .setSsl(true)
                .setTrustOptions(
                    new PemTrustOptions().addCertPath(workspace.authority().toString())));
  }

  @AfterEach
  void stop() {
    if (gateway != null) {
      gateway.close();
    }
    vertx.close().await();
  }

  private Path configure(String maxStaleness) {
    return workspace.configure(
        "{name: edge, agent: {tokenFile: edge.agent}, auth: none, maxStaleness: "
            + maxStaleness
            + "}",
        OTHERS);
  }

  private Future<TunnelSocket> dial(
      String cluster, String token, String version, String connected) {
    return client
        .connect(
            new WebSocketConnectOptions()
                .setHost("127.0.0.1")
                .setPort(gateway.admissionPort())
                .setURI(TunnelProtocol.path(cluster))
                .putHeader("Authorization", "Bearer " + token)
                .putHeader(TunnelProtocol.VERSION_HEADER, version)
                .putHeader(TunnelProtocol.CONNECTED_HEADER, connected))
        .map(
            socket -> {
              replica = socket.headers().get(TunnelProtocol.REPLICA_HEADER);
              TunnelSocket tunnel = new TunnelSocket(vertx, socket);
              tunnel.start(calls::add, () -> 0);
              return tunnel;
            });
  }

  private TunnelSocket open(String cluster, String token) {
    return dial(cluster, token, TunnelProtocol.VERSION, "").await();
  }

  private int status(String cluster, String token, String version, String connected) {
    return dial(cluster, token, version, connected)
        .map(101)
        .otherwise(refusal -> ((UpgradeRejectedException) refusal).getStatus())
        .await();
  }

  private static void awaitClosed(TunnelSocket tunnel) {
    await().atMost(Jar.TIMEOUT).until(tunnel::isClosed);
    assertThat(tunnel.closed().result()).isEqualTo("the other end closed it");
  }

  @Test
  void onlyAClustersOwnTokenOpensItsTunnel() {
    assertThat(status("edge", STORE, "1", "")).isEqualTo(401);
    assertThat(status("edge", "", "1", "")).isEqualTo(401);
    assertThat(status("lab", EDGE, "1", "")).isEqualTo(404);
    assertThat(status("nowhere", EDGE, "1", "")).isEqualTo(404);
    assertThat(status("edge", EDGE, "2", "")).isEqualTo(400);
    assertThat(status("edge", EDGE, "1", "")).isEqualTo(101);
    assertThat(status("edge", EDGE, "1", "another," + replica)).isEqualTo(409);

    for (int i = 1; i < AgentTunnels.MAX_TUNNELS; i++) {
      open("edge", EDGE);
    }
    assertThat(status("edge", EDGE, "1", "")).isEqualTo(429);
    assertThat(endpoint.metric("fleetgate_agent_tunnels{cluster=\"store\"}")).isZero();
    assertThat(status("store", STORE, "1", "")).isEqualTo(101);
  }

  @Test
  void aTunnelLastsAsLongAsItsToken() throws Exception {
    String next = "n".repeat(32);
    TunnelSocket old = open("edge", EDGE);
    TunnelSocket neighbour = open("store", STORE);

    workspace.write("edge.agent", next + "\n" + EDGE);
    await().atMost(Jar.TIMEOUT).until(() -> status("edge", next, "1", replica) == 409);
    TunnelSocket renewed = open("edge", next);
    configure("1m");
    await()
        .atMost(Jar.TIMEOUT)
        .until(
            () ->
                calls.stream()
                    .anyMatch(frame -> frame.payload().toString().contains("/api/v1/namespaces?")));
    assertThat(old.isClosed()).isFalse();

    workspace.write("edge.agent", next);
    awaitClosed(old);
    assertThat(renewed.isClosed()).isFalse();

    Files.delete(workspace.folder().resolve("edge.agent"));
    awaitClosed(renewed);
    assertThat(status("edge", next, "1", "")).isEqualTo(401);
    assertThat(neighbour.isClosed()).isFalse();

    workspace.configure("{name: store, snapshot: lab.yaml, auth: none}");
    awaitClosed(neighbour);
  }

  private static boolean isCall(Frame frame, String pathEnd) {
    return frame.type() == Frame.Type.CALL
        && TunnelRequest.decode(frame.payload()).target().endsWith(pathEnd);
  }

  @Test
  void aStopKeepsTheTunnelForTheRequestsInFlightAndNoLonger() {
    TunnelSocket tunnel = open("edge", EDGE);
    CompletableFuture<HttpResponse<String>> inFlight =
        endpoint.postLater(
            "/clusters/edge/validate?timeout=10s", Reviews.review(Reviews.request("shop", "gold")));
    await()
        .atMost(Jar.TIMEOUT)
        .until(() -> calls.stream().anyMatch(frame -> isCall(frame, "/shop")));

    Gateway stopping = gateway;
    gateway = null;
    CompletableFuture<Void> stopped = CompletableFuture.runAsync(stopping::close);

    // The lookup ends by its own timeout, not with the loss of the tunnel.
    assertThat(Endpoint.verdict(Endpoint.responseOf(inFlight.join())))
        .startsWith("503")
        .contains("in time");
    // A drain that waited for the tunnel would take 30 s.
    assertThat(stopped).succeedsWithin(Duration.ofSeconds(25));
    awaitClosed(tunnel);
  }

  @Test
  void bothEndsNoticeALinkThatIsCutInSilence() throws Exception {
    int apiServer =
        vertx
            .createHttpServer()
            .requestHandler(request -> request.response().setStatusCode(418).end())
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    Path kubeconfig =
        workspace.write(
            "edge.kubeconfig",
            """
            current-context: it
            clusters: [{name: it, cluster: {server: 'http://127.0.0.1:%d'}}]
            contexts: [{name: it, context: {cluster: it}}]
            """
                .formatted(apiServer));
    try (Link link = new Link()) {
      link.leadTo(endpoint);
      ApiEndpoint address =
          new ApiEndpoint(
              URI.create(link.url()),
              PemFiles.certificates(workspace.authority()),
              false,
              "",
              null);
      try (GatewayDialer agent =
          new GatewayDialer(
              vertx, new GatewayAccess(address, "edge", EDGE), Kubeconfig.load(kubeconfig, null))) {
        agent.start();
        awaitVerdict("HTTP 418");
        link.cut();
        link.heal();
        // The first tunnel stays silent, and the agent opens another only after giving it up.
        awaitVerdict("in time");
        awaitVerdict("HTTP 418");
        await()
            .atMost(Jar.TIMEOUT)
            .until(() -> endpoint.metric("fleetgate_agent_tunnels{cluster=\"edge\"}") == 1);
      }
    }
  }

  private void awaitVerdict(String part) {
    await()
        .atMost(Jar.TIMEOUT)
        .untilAsserted(() -> assertThat(endpoint.verdict("edge", "shop", "gold")).contains(part));
  }

  @Test
  void aSharedOrShortTokenIsReported() {
    workspace.write("edge.agent", "short");
    assertThat(Ran.command("check", configure("0s")).out())
        .contains("must have at least 32 characters");

    Path shared =
        workspace.configure("{name: edge, agent: {tokenFile: ./store.agent}, auth: none}", OTHERS);
    assertThat(Ran.command("check", shared).expect(1).out())
        .contains("clusters[1].agent.tokenFile: another cluster has this file");
  }
}
