package dev.fleetgate.gateway.cli.demo;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.Crypto;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.support.WebClients;
import dev.fleetgate.gateway.webhook.SampleTraffic;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.client.WebClientOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The demo's policies and those of the other dialects, for one cluster, in a temporary folder. */
public final class TrainingFleet implements AutoCloseable {
  private static final String CLUSTER = "training";
  private static final List<String> FILES =
      List.of("more/kubernetes.yaml", "more/gatekeeper.yaml", "more/kyverno.yaml", "suite.yaml");
  private static final int CONNECTIONS = 4;
  private static final int REVIEWS_PER_CONNECTION = 120;
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final Duration PROBE_INTERVAL = Duration.ofMillis(100);

  private static final String CONFIG =
      """
      version: 1
      admin: {port: 0}
      policySets:
        - {name: demo, path: policies}
        - {name: platform, path: platform}
        - {name: more, path: more}
      """;

  private static final String SNAPSHOT =
      """
      admission: {port: 0}
      clusters: [{name: training, snapshot: clusters/prod.yaml, auth: {tokenFile: webhook.token}}]
      """;

  private static final String LIVE =
      """
      admission: {port: %1$s, url: "https://127.0.0.1:%1$s"}
      replicas: {leaseNamespace: default}
      audit: {interval: 1m}
      clusters: [{name: training, kubeconfig: kubeconfig, auth: {tokenFile: webhook.token}, register: true}]
      """;

  private final Path folder = Files.createTempDirectory("fleetgate-training-");

  private TrainingFleet(String cluster) throws IOException {
    DemoFleet.unpack(folder);
    DemoFleet.unpack("/training/", FILES, folder);
    Files.writeString(config(), CONFIG + cluster);
  }

  public static TrainingFleet onSnapshot() throws IOException {
    TrainingFleet fleet = new TrainingFleet(SNAPSHOT);
    Files.writeString(fleet.file("webhook.token"), HexFormat.of().formatHex(Crypto.random(32)));
    return fleet;
  }

  /** For a cluster that {@code cluster.sh} keeps in this folder, and that calls this port. */
  public static TrainingFleet onLiveCluster(Path cluster, int port) throws IOException {
    TrainingFleet fleet = new TrainingFleet(LIVE.formatted(port));
    for (String name : List.of("kubeconfig", "server.crt", "webhook.token")) {
      Files.copy(cluster.resolve(name), fleet.file(name));
    }
    return fleet;
  }

  public Path config() {
    return file("fleetgate.yaml");
  }

  public Path file(String name) {
    return folder.resolve(name);
  }

  /** Starts a gateway, has it judge at least so many reviews, and stops it. */
  public void serve(int reviews) throws IOException, CannotRunException {
    String token = Files.readString(file("webhook.token")).strip();
    Vertx vertx = EventLoops.create();
    try (Gateway gateway = Gateway.start(config())) {
      awaitOk(vertx, gateway, "/readyz");
      SampleTraffic traffic = new SampleTraffic(vertx, gateway.admissionPort(), token);
      int each = Math.min(REVIEWS_PER_CONNECTION, reviews / CONNECTIONS + 1);
      for (int judged = 0; judged < reviews; ) {
        judged += round(traffic, each);
      }
      awaitOk(vertx, gateway, "/metrics");
    } finally {
      vertx.close();
    }
  }

  private static int round(SampleTraffic traffic, int each) throws CannotRunException {
    List<Future<Integer>> connections =
        Stream.generate(() -> traffic.send(CLUSTER, HttpVersion.HTTP_1_1, sent -> sent < each))
            .limit(CONNECTIONS)
            .toList();
    EventLoops.await(Future.all(connections), TIMEOUT, "send the sample reviews");
    int judged = connections.stream().mapToInt(Future::result).sum();
    if (judged == 0) {
      throw new CannotRunException("the gateway refuses the sample reviews");
    }
    return judged;
  }

  private static void awaitOk(Vertx vertx, Gateway gateway, String path) throws CannotRunException {
    Deadline end = Deadline.in(TIMEOUT);
    while (status(vertx, gateway.adminPort(), path) != 200) {
      if (end.passed()) {
        throw new CannotRunException("the gateway does not answer " + path + " with 200");
      }
      Uninterruptibles.sleepUninterruptibly(PROBE_INTERVAL);
    }
  }

  private static int status(Vertx vertx, int port, String path) throws CannotRunException {
    return EventLoops.await(
            WebClients.call(
                vertx,
                new WebClientOptions(),
                TIMEOUT,
                client -> client.get(port, "127.0.0.1", path).send()),
            TIMEOUT,
            "read " + path)
        .statusCode();
  }

  @Override
  public void close() throws IOException {
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
