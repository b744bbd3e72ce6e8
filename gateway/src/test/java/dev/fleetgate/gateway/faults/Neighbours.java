package dev.fleetgate.gateway.faults;

import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Reply;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** A hostile tenant, policy set and cluster, which run beside the clusters that are checked. */
final class Neighbours {
  static final String TENANT_NAMESPACE = "greedy";

  /**
   * The configuration's keys beside {@code clusters}. Records get little room, so that it runs out.
   */
  static final String SETTINGS =
      """
      decisions: {maxMiB: 16}
      policySets:
        - {name: all, path: policies}
        - {name: heavy, path: heavy.yaml}
        - {name: greedy, path: greedy.yaml, namespaces: [greedy]}
        - {name: careless, path: careless.yaml, namespaces: [careless]}
      """;

  static final String CLUSTER = "{name: flood, snapshot: flood.yaml, auth: none}";

  /** Enough steps to need a worker, and few enough to take milliseconds. */
  private static final int FOR_A_WORKER = 150;

  private static final int FOR_SECONDS = 3000;

  private static final Duration BETWEEN_COSTLY_PODS = Duration.ofMillis(25);

  private final Workspace workspace;
  private final GatewayProcess gateway;
  private final Reloads reloads;

  Neighbours(Workspace workspace, GatewayProcess gateway, Reloads reloads) {
    this.workspace = workspace;
    this.gateway = gateway;
    this.reloads = reloads;
    workspace.write("flood.yaml", Workspace.shop("gold"));
    workspace.write("heavy.yaml", costing("Heavy", 1));
    workspace.write("greedy.yaml", costing("Greedy", FOR_SECONDS));
    workspace.write("careless.yaml", costing("Careless", 1));
  }

  /** Allows everything, at a cost of the square of {@code size}. */
  private static String costing(String kind, int size) {
    return Constraints.rego(
        kind,
        "all := numbers.range(1, %d); all[_] * all[_] == 0 - count(input.review.name); msg := \"never\""
            .formatted(size),
        "");
  }

  /** The fleet's own policies are reloaded meanwhile, which must work as ever. */
  Injection inject(Fault fault) throws IOException {
    Duration from = Span.now();
    boolean noticed =
        switch (fault) {
          case HOSTILE_TENANT -> exhaustWorkers();
          case HOSTILE_SET -> stayBroken();
          case HOSTILE_CLUSTER -> floodRecords();
          default -> throw new IllegalArgumentException(fault + " is no neighbour");
        };
    return new Injection(fault, "", Span.since(from), noticed);
  }

  private boolean exhaustWorkers() {
    load("heavy", costing("Heavy", FOR_A_WORKER));
    AtomicBoolean ranOut = new AtomicBoolean();
    Vertx vertx = Vertx.vertx();
    HttpClientAgent client = gateway.endpoint().overHttp2(vertx);
    Runnable costlyPod =
        () ->
            client
                .request(HttpMethod.POST, "/clusters/one/validate?timeout=3s")
                .map(request -> request.putHeader("Authorization", "Bearer token-of-one"))
                .compose(
                    request ->
                        Reply.to(
                            request,
                            Buffer.buffer(Reviews.review(Reviews.request(TENANT_NAMESPACE, "")))))
                .onSuccess(
                    reply ->
                        ranOut.compareAndSet(
                            false, reply.body().toString().contains("\"code\":503")));
    try (Repeating pods = new Repeating(BETWEEN_COSTLY_PODS, costlyPod)) {
      await().atMost(Jar.TIMEOUT).untilTrue(ranOut);
      reloadTheFleet();
    } finally {
      vertx.close().await();
    }
    load("heavy", costing("Heavy", 1));
    return ranOut.get();
  }

  private boolean stayBroken() {
    workspace.write("careless.yaml", "kind: [");
    await().atMost(Jar.TIMEOUT).until(() -> gateway.isBroken("careless"));
    reloadTheFleet();
    boolean noticed = gateway.isBroken("careless");
    workspace.write("careless.yaml", costing("Careless", 1));
    await().atMost(Jar.TIMEOUT).until(() -> !gateway.isBroken("careless"));
    return noticed;
  }

  /** Goes on until the room has run out, which shows when the flood's first record goes. */
  private boolean floodRecords() throws IOException {
    String first = sendLargePod();
    await().atMost(Jar.TIMEOUT).until(() -> recorded().contains(first));
    try (Repeating pods = new Repeating(Duration.ofMillis(100), this::sendLargePod)) {
      reloadTheFleet();
      await()
          .atMost(Jar.TIMEOUT)
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> !recorded().contains(first));
    }
    return !recorded().contains(first);
  }

  private String sendLargePod() {
    MapValue request = Reviews.request("shop", "t".repeat(1 << 20));
    gateway.endpoint().post("/clusters/flood/validate", Reviews.review(request));
    return request.at("uid").text();
  }

  Set<String> recorded() throws IOException {
    return Records.in(workspace).stream()
        .map(record -> record.json().at("uid").text())
        .collect(Collectors.toSet());
  }

  private void reloadTheFleet() {
    reloads.step();
    reloads.step();
  }

  private void load(String set, String policies) {
    Value before = gateway.revisionOf(set);
    workspace.write(set + ".yaml", policies);
    await().atMost(Jar.TIMEOUT).until(() -> !gateway.revisionOf(set).equals(before));
  }
}
