package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.testing.Balancer;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.SteadyWrites;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changes to the gateway's configuration, under the steady writes of a real API server. */
class LifecycleIT {
  private static final String VALIDATING =
      "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/fleetgate";
  private static final String LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-public/leases";
  private static final String SECRET = "5ec2e75ec2e75ec2e75ec2e75ec2e75e";
  private static final String PATH_AUTH = "{pathSecretFile: one.secret}";
  private static final String TOKEN_AUTH = "{tokenFile: one.token}";
  private static final String SNAPSHOT = "{name: other, snapshot: shop.yaml, auth: none}";

  private final LiveCluster one = LiveCluster.named("one");
  private final Map<String, Replica> replicas = new HashMap<>();
  @TempDir private Path folder;
  private Workspace workspace;

  /** A gateway with a configuration file, a state folder and a port of its own. */
  private final class Replica {
    final String name;
    final int port = freePort();
    String admission = "";
    Path config;
    Gateway gateway;
    Endpoint endpoint;

    Replica(String name) throws IOException {
      this.name = name;
      replicas.put(name, this);
    }

    Replica configure(String rest) {
      config =
          workspace.write(
              name + ".yaml",
              """
              version: 1
              stateDir: %s
              admission: {port: %d, %s}
              admin: {port: 0}
              policySets: [{name: all, path: policies}]
              %s
              """
                  .formatted(name, port, admission, rest));
      return this;
    }

    Replica withCaOf(Replica other) throws IOException {
      Path state = Files.createDirectories(folder.resolve(name));
      for (String file : List.of("ca.crt", "ca.key")) {
        Files.copy(folder.resolve(other.name).resolve(file), state.resolve(file));
      }
      return this;
    }

    Replica restart() throws CannotRunException {
      stop();
      gateway = Gateway.start(config);
      endpoint = Endpoint.of(gateway).whenReady();
      return this;
    }

    /** As a new replica starts, which shares only the CA. */
    void restartWithoutState() throws IOException, CannotRunException {
      stop();
      for (String part : List.of("routes", "pins")) {
        Files.move(folder.resolve(name).resolve(part), folder.resolve(name + "-" + part));
      }
      restart();
    }

    void stop() {
      if (gateway != null) {
        gateway.close();
        gateway = null;
      }
    }

    void awaitStatus(String... parts) {
      awaitText(() -> Json.text(endpoint.status()), parts);
    }

    /** An empty review gets 400 from a route that accepts the caller. */
    void awaitCode(String route, int code, String... headers) {
      await()
          .atMost(Jar.TIMEOUT)
          .untilAsserted(
              () ->
                  assertThat(
                          endpoint
                              .post("/clusters/" + route + "/validate", "{}", headers)
                              .statusCode())
                      .isEqualTo(code));
    }

    Ran register(String cluster, Object... arguments) {
      return Ran.command(
          "register",
          config,
          Stream.concat(
                  Stream.of("--cluster", cluster, "--kubeconfig", one.api().admin().kubeconfig()),
                  Stream.of(arguments))
              .toArray());
    }
  }

  @BeforeEach
  void prepare() throws IOException {
    workspace = new Workspace(folder);
    workspace.write("policies/pods.yaml", Ran.policy("pods", "pods", ""));
    workspace.write("shop.yaml", Workspace.shop("gold"));
    workspace.write("one.secret", SECRET);
    workspace.write("one.token", "token-of-one");
    workspace.write("fleet/one.kubeconfig", Files.readString(one.api().admin().kubeconfig()));
  }

  @AfterEach
  void removeAll() {
    replicas.values().forEach(Replica::stop);
    one.unregister();
    one.api().delete(LEASES);
  }

  private static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  private static String cluster(String name, String auth, String more) {
    return "clusters: [{name: %s, kubeconfig: fleet/one.kubeconfig, auth: %s, webhook: {timeoutSeconds: 20}, %s}]"
        .formatted(name, auth, more);
  }

  private static String source(String auth, String defaults) {
    return "clusterSources: [{folder: fleet, allow: {files: true}, auth: %s, defaults: {webhook: {timeoutSeconds: 20}, %s}}]"
        .formatted(auth, defaults);
  }

  private static void awaitText(Supplier<String> text, String... parts) {
    await().atMost(Jar.TIMEOUT).untilAsserted(() -> assertThat(text.get()).contains(parts));
  }

  /** The URL that writes depend on. */
  private String gateUrl() {
    return Json.parse(one.api().get(VALIDATING).body()).at("webhooks").items().stream()
        .filter(webhook -> webhook.at("name").text().equals("gate.fleetgate.dev"))
        .map(webhook -> webhook.at("clientConfig").at("url").text())
        .findAny()
        .orElse("");
  }

  @Test
  void aRenamedClusterIsJudgedUnderItsOldNameUntilItIsRegisteredAnew() throws Exception {
    Replica gate = new Replica("gate").configure(cluster("one", TOKEN_AUTH, "")).restart();
    gate.register("one", "--rbac", "--apply").expect(0);
    gate.register("one", "--apply").expect(0);
    try (SteadyWrites writes = new SteadyWrites(one)) {
      gate.configure(cluster("uno", TOKEN_AUTH, "")).awaitStatus("\"acceptsEarlier\":[\"one\"]");
      writes.check();
    }
    assertThat(folder.resolve("gate/pins/uno.json")).exists();
    gate.awaitCode("one", 401);
    gate.restart();
    SteadyWrites.checkOnce(one);
    gate.restartWithoutState();
    SteadyWrites.checkOnce(one);

    try (SteadyWrites writes = new SteadyWrites(one)) {
      gate.register("uno", "--rbac", "--apply").expect(0);
      gate.register("uno", "--apply").expect(0);
      gate.awaitCode("one", 404, one.credentials());
      writes.check();
    }
    gate.register("uno", "--remove").expect(0);
  }

  @Test
  void aFollowerServesADiscoveredClusterThroughARenameAndANewKey() throws Exception {
    workspace.write("first.key", "a".repeat(32));
    workspace.write("second.key", "b".repeat(32));
    String leases = "replicas: {leaseNamespace: kube-public}\n";
    Replica follower = new Replica("follower");
    Replica leader = new Replica("leader");
    leader.admission = "url: 'https://127.0.0.1:" + follower.port + "'";
    leader.configure(leases + source("{pathSecretKeyFile: first.key}", "register: true")).restart();
    awaitText(() -> one.api().get(LEASES).body(), "fleetgate-one");
    follower
        .withCaOf(leader)
        .configure(leases + source("{pathSecretKeyFile: first.key}", "register: true"))
        .restart();

    try (SteadyWrites writes = new SteadyWrites(one)) {
      // The leader has the new key first, and must wait for the replica that gets the calls.
      String before = gateUrl();
      leader.configure(leases + source("{pathSecretKeyFile: second.key}", "register: true"));
      leader.awaitStatus("does not accept the path secret");
      follower.configure(leases + source("{pathSecretKeyFile: second.key}", "register: true"));
      follower.awaitCode(before.replaceAll(".*/clusters/|/validate", ""), 401);
      writes.check();

      Files.move(folder.resolve("fleet/one.kubeconfig"), folder.resolve("fleet/uno.kubeconfig"));
      awaitText(this::gateUrl, "/clusters/uno/");
      follower.awaitCode("one", 404);
    }
  }

  @Test
  void aPathSecretIsNotReplacedWhileOneReplicaWouldRefuseTheNext() throws Exception {
    String served = cluster("one", PATH_AUTH, "");
    String kept = cluster("one", PATH_AUTH, "register: true");
    Replica behind = new Replica("behind").configure(served).restart();
    try (Balancer balancer = new Balancer()) {
      balancer.add(behind.endpoint);
      Replica leader = new Replica("leader").withCaOf(behind);
      leader.admission = "url: 'https://127.0.0.1:" + balancer.port() + "'";
      leader.configure(kept).restart().awaitStatus("in_step");
      leader.stop();
      String registered = gateUrl();

      // It is the first to remove the cluster, and gets only one connection in eight.
      Replica ahead = new Replica("ahead").withCaOf(behind);
      ahead.admission = leader.admission;
      ahead.configure(served).restart();
      ahead.configure("clusters: [" + SNAPSHOT + "]").awaitStatus("\"state\":\"registered\"");
      Collections.nCopies(6, behind.endpoint).forEach(balancer::add);
      balancer.add(ahead.endpoint);

      leader.configure("replicas: {leaseNamespace: kube-public}\n" + kept).restart();
      leader.awaitStatus("the path secret was not replaced", "does not accept");
      assertThat(gateUrl()).isEqualTo(registered);
      ahead.awaitCode(registered.replaceAll(".*/clusters/|/validate", ""), 400);
    }
  }

  @Test
  void anEarlierCredentialIsAcceptedUntilTheNewOneWorks() throws Exception {
    workspace.write("next.token", "not-sent-yet");
    Replica gate = new Replica("gate").configure(cluster("one", PATH_AUTH, "")).restart();
    gate.register("one", "--apply").expect(0);
    try (SteadyWrites writes = new SteadyWrites(one)) {
      gate.configure(cluster("one", "{tokenFile: next.token}", "")).awaitStatus("acceptsEarlier");
      Files.delete(folder.resolve("one.secret"));
      assertThat(gate.register("one", "--apply").expect(2).err()).contains("cannot call");
      writes.check();

      gate.configure(cluster("one", TOKEN_AUTH, "")).awaitCode("one", 400, one.credentials());
      gate.register("one", "--apply").expect(0);
      gate.awaitCode("one/" + SECRET, 401);
    }

    // A token that the API server does not send yet, and this time across a restart.
    gate.stop();
    Files.delete(folder.resolve("one.token"));
    gate.configure(cluster("one", "{tokenFile: next.token}", "")).restart();
    SteadyWrites.checkOnce(one);
    gate.awaitCode("one", 401, "Authorization", "Bearer other");
    assertThat(folder.resolve("gate/routes/one.json"))
        .content()
        .doesNotContain("token-of-one", "not-sent-yet", SECRET);
  }

  @Test
  void aRemovedClusterIsJudgedUntilItsWebhookIsGone() throws Exception {
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    one.guardedNamespace("removed", "gold");
    Replica gate =
        new Replica("gate").configure(cluster("one", PATH_AUTH, "register: true")).restart();
    try (SteadyWrites writes = new SteadyWrites(one)) {
      gate.configure("clusters: [" + SNAPSHOT + "]")
          .awaitStatus("\"state\":\"registered\"", "--cluster one --remove");
      writes.check();
    }
    assertThat(
            gate.endpoint.metric("fleetgate_removed_cluster{cluster=\"one\",state=\"registered\"}"))
        .isOne();
    gate.restart();
    SteadyWrites.checkOnce(one);
    assertThat(one.createPod("removed", "tin")).contains("the tier must be gold");

    gate.stop();
    Path kubeconfig = Files.move(folder.resolve("fleet/one.kubeconfig"), folder.resolve("away"));
    Files.delete(folder.resolve("one.secret"));
    gate.restart();
    Response unjudged =
        one.api().post("/api/v1/namespaces/removed/pods?dryRun=All", Reviews.pod("web", "tin"));
    assertThat(unjudged.orFail().warnings()).anyMatch(warning -> warning.contains("tier"));
    gate.awaitStatus("\"valid\":true", "\"state\":\"calling\"");

    Files.move(kubeconfig, folder.resolve("fleet/one.kubeconfig"));
    assertThat(gate.register("oen", "--remove").expect(2).err()).contains("belongs to cluster");
    gate.register("one", "--remove").expect(0);
    gate.awaitCode("one", 404);
    assertThat(folder.resolve("gate/routes/one.json")).doesNotExist();
  }

  @Test
  void aMovedClusterIsJudgedByItsOldShardUntilTheNewOneHasIt() throws Exception {
    String inEast =
        source(PATH_AUTH.replace("File", "KeyFile"), "register: true, labels: {side: east}");
    String inWest = inEast.replace("east", "west");
    Replica east =
        new Replica("east").configure("shard: {matchLabels: {side: east}}\n" + inEast).restart();
    try (SteadyWrites writes = new SteadyWrites(one)) {
      east.configure("shard: {matchLabels: {side: east}}\n" + inWest)
          .awaitStatus("\"state\":\"registered\"");
      writes.check();
    }
    east.restart();
    SteadyWrites.checkOnce(one);

    try (SteadyWrites writes = new SteadyWrites(one)) {
      Replica west =
          new Replica("west").configure("shard: {matchLabels: {side: west}}\n" + inWest).restart();
      awaitText(this::gateUrl, ":" + west.port + "/");
      east.awaitCode("one", 404);
      writes.check();
      assertThat(gateUrl()).contains(":" + west.port + "/");
    }
  }

  @Test
  void theEarlierUrlServesOnWhileTheNewOneDoesNotWork() throws Exception {
    Replica gate = new Replica("gate");
    // Every certificate covers 127.0.0.1.
    gate.admission = "host: 127.0.0.2";
    gate.configure(cluster("one", TOKEN_AUTH, "register: true")).restart();
    new SteadyWrites(one).close();

    gate.admission = "host: 127.0.0.2, url: 'https://127.0.0.1:" + freePort() + "'";
    gate.configure(cluster("one", TOKEN_AUTH, "register: true")).restart();
    SteadyWrites.checkOnce(one);
    gate.restartWithoutState();
    SteadyWrites.checkOnce(one);
    try (SteadyWrites writes = new SteadyWrites(one)) {
      gate.awaitStatus("has a wrong URL", "not written");
      writes.check();
    }
  }
}
