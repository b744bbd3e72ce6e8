package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.Response;
import dev.fleetgate.registry.testbed.User;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From a bare cluster to a guarded one, with the gateway on just the role that register makes. */
class RegisterIT {
  private static final String VALIDATING =
      "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/fleetgate";
  private static final String MUTATING = VALIDATING.replace("validating", "mutating");
  private static final String SECRET = "5ec2e75ec2e75ec2e75ec2e75ec2e75e";
  private static final String MUTATOR =
      """
      apiVersion: mutations.gatekeeper.sh/v1
      kind: AssignMetadata
      metadata: {name: seen}
      spec: {location: metadata.labels.seen, parameters: {assign: {value: gate}}}
      """;

  private final LiveCluster one = LiveCluster.named("one");
  private final LiveCluster two = LiveCluster.named("two");
  @TempDir private Path folder;
  private Workspace workspace;
  private Path config;
  private int port;

  @BeforeEach
  void prepare() throws IOException {
    workspace = new Workspace(folder);
    workspace.write("policies/pods.yaml", Ran.policy("pods", "pods", ""));
    workspace.write("trial/all.yaml", Workspace.denyAll("on trial"));
    workspace.write("one.secret", SECRET);
    workspace.write("two.token", "token-of-two");
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            stateDir: kept
            admission: {port: %d}
            admin: {port: 0}
            replicas: {leaseNamespace: kube-public}
            policySets: [{name: all, path: policies}, {name: trial, path: trial, mode: warn}]
            clusters:
              - {name: one, kubeconfig: one.kubeconfig, auth: {pathSecretFile: one.secret}, webhook: {timeoutSeconds: 10}}
              - {name: two, kubeconfig: two.kubeconfig, auth: {tokenFile: two.token}, webhook: {timeoutSeconds: 10}, register: true}
            """
                .formatted(port));
    for (LiveCluster cluster : List.of(one, two)) {
      register(cluster, "--rbac", "--apply").expect(0);
      String answer =
          cluster
              .api()
              .post("/api/v1/namespaces/kube-system/serviceaccounts/fleetgate/token", "{}")
              .orFail()
              .body();
      User user =
          new User(cluster.api(), "fleetgate", Json.parse(answer).at("status").at("token").text());
      Files.copy(user.kubeconfig(), folder.resolve(cluster.name() + ".kubeconfig"));
    }
  }

  @AfterEach
  void removeAll() {
    for (LiveCluster cluster : List.of(one, two)) {
      try {
        register(cluster, "--remove", "--force").expect(0);
        for (String path :
            List.of(
                VALIDATING,
                MUTATING,
                "/apis/rbac.authorization.k8s.io/v1/clusterroles/fleetgate",
                "/apis/rbac.authorization.k8s.io/v1/namespaces/kube-public/roles/fleetgate",
                "/api/v1/namespaces/kube-system/serviceaccounts/fleetgate")) {
          assertThat(cluster.api().get(path).status()).as(path).isEqualTo(404);
        }
      } finally {
        cluster.unregister();
        cluster
            .api()
            .delete("/apis/coordination.k8s.io/v1/namespaces/kube-public/leases/fleetgate-two");
      }
    }
  }

  private Ran register(LiveCluster cluster, Object... arguments) {
    return Ran.command(
        "register",
        config,
        Stream.concat(
                Stream.of(
                    "--cluster",
                    cluster.name(),
                    "--kubeconfig",
                    cluster.api().admin().kubeconfig()),
                Stream.of(arguments))
            .toArray());
  }

  private static Response create(
      LiveCluster cluster, String namespace, String resource, String name) {
    return cluster
        .api()
        .post(
            "/api/v1/namespaces/" + namespace + "/" + resource + "?dryRun=All",
            resource.equals("pods")
                ? Reviews.pod(name, "gold")
                : "{\"metadata\": {\"name\": \"" + name + "\"}}");
  }

  private static void expect(LiveCluster cluster, String resource, String outcome) {
    await()
        .atMost(Jar.TIMEOUT)
        .untilAsserted(
            () ->
                assertThat(LiveCluster.outcome(create(cluster, "default", resource, "bad")))
                    .contains(outcome));
  }

  private static Value awaitState(Endpoint gateway, int cluster, String state) {
    return await()
        .atMost(Jar.TIMEOUT)
        .until(
            () -> gateway.status().at("clusters").items().get(cluster).at("registration"),
            found -> found.at("state").text().equals(state));
  }

  @Test
  void guardsFollowsThePoliciesAndCanBeLifted() throws IOException {
    assertThat(register(one, "--apply").expect(2).err()).contains("CA");
    try (Jar jar = Jar.serve(workspace)) {
      Endpoint gateway = jar.endpoint(workspace);
      String admin = one.api().admin().kubeconfig().toString();
      try (Jar apply =
          new Jar(
              folder,
              "register",
              "--config",
              "fleetgate.yaml",
              "--cluster",
              "one",
              "--apply",
              "--kubeconfig",
              admin)) {
        assertThat(apply.exitStatus()).as(apply.err()).isZero();
      }
      expect(one, "pods", "no bad pods");
      expect(two, "pods", "no bad pods");
      String stored = one.api().get(VALIDATING).body();
      register(one, "--apply").expect(0);
      assertThat(one.api().get(VALIDATING).body()).isEqualTo(stored);

      // The wildcard on trial sees each request, and none twice.
      for (String resource : List.of("pods", "configmaps")) {
        String seen = "fleetgate_decision_duration_seconds_count{cluster=\"one\"}";
        double before = gateway.metric(seen);
        assertThat(create(one, "default", resource, "good").warnings())
            .anyMatch(each -> each.contains("on trial"));
        assertThat(gateway.metric(seen)).isEqualTo(before + 1);
      }

      Path mutator = workspace.write("policies/mutator.yaml", MUTATOR);
      workspace.write("policies/secrets.yaml", Ran.policy("secrets", "secrets", ""));
      await()
          .atMost(Jar.TIMEOUT)
          .until(() -> two.api().get(VALIDATING).body().contains("\"secrets\""));
      expect(two, "secrets", "no bad secrets");
      await().until(() -> create(two, "default", "pods", "good").body().contains("\"seen\""));
      assertThat(awaitState(gateway, 0, "drifted").at("detail").text())
          .contains("does not send CREATE secrets");
      assertThat(gateway.metric("fleetgate_registration_state{cluster=\"one\",state=\"drifted\"}"))
          .isEqualTo(1);

      register(two, "--suspend").expect(0);
      expect(two, "pods", "allowed");
      Files.delete(mutator);
      await()
          .atMost(Jar.TIMEOUT)
          .until(() -> awaitState(gateway, 1, "suspended").at("detail").text().contains("needed"));
      assertThat(two.api().get(MUTATING).body()).contains("suspended");
      await()
          .atMost(Jar.TIMEOUT)
          .until(
              () ->
                  gateway
                      .admin("/api/v1/history/gaps?cluster=two")
                      .body()
                      .contains("webhooks were suspended"));
      register(two, "--resume").expect(0);
      // Well before the next routine check.
      await().atMost(Duration.ofSeconds(15)).until(() -> two.api().get(MUTATING).status() == 404);
      expect(two, "pods", "no bad pods");
      assertThat(jar.err()).doesNotContain(SECRET, "forbidden");
    }
    liftsWhileTheGatewayIsDown();
  }

  private void liftsWhileTheGatewayIsDown() throws IOException {
    expect(one, "pods", "failed calling webhook");
    create(one, "kube-system", "pods", "bad").orFail();
    create(one, "default", "configmaps", "bad").orFail();
    one.api()
        .post(
            "/apis/coordination.k8s.io/v1/namespaces/default/leases?dryRun=All",
            "{\"metadata\": {\"name\": \"a\"}}")
        .orFail();
    assertThat(register(one, "--apply").expect(2).err())
        .contains("unreachable")
        .doesNotContain(SECRET);
    Path broken = workspace.write("policies/broken.yaml", "kind: [");
    register(one, "--suspend").expect(0);
    expect(one, "pods", "allowed");

    Files.delete(broken);
    workspace.write("policies/mutator.yaml", MUTATOR);
    assertThat(register(one, "--apply", "--skip-url-check").expect(0).out())
        .contains("still suspended");
    assertThat(one.api().get(MUTATING).body()).contains("suspended");
    create(one, "default", "pods", "bad").orFail();
    String suspended = Json.text(Json.parse(one.api().get(VALIDATING).body()).at("webhooks"));
    assertThat(register(one, "--resume").expect(2).err()).contains("cannot call the gateway");
    assertThat(Json.text(Json.parse(one.api().get(VALIDATING).body()).at("webhooks")))
        .isEqualTo(suspended);
    create(one, "default", "pods", "bad").orFail();
  }

  @Test
  void aClusterThatCannotCallIsNotLockedOut() throws IOException {
    workspace.write("two.token", "unknown-to-the-api-server");
    String enforcing = Files.readString(config);
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      Endpoint gateway = served.endpoint();
      awaitRefusal(gateway);
      assertThat(register(two, "--apply").expect(2).err()).contains("cannot call the gateway");
      assertThat(doctor(1, "--cluster", "two")).contains("FAILED dry run", "--admission-config");

      // Under observe, nothing shows that the calls fail.
      Files.writeString(config, enforcing.replace("register:", "observe: true, register:"));
      awaitState(gateway, 1, "in_step");
      Files.writeString(config, enforcing);
      awaitRefusal(gateway);

      workspace.write("two.token", "token-of-two");
      expect(two, "pods", "no bad pods");
    }
  }

  private void awaitRefusal(Endpoint gateway) {
    await()
        .atMost(Jar.TIMEOUT)
        .until(() -> awaitState(gateway, 1, "drifted").at("detail").text().contains("cannot call"));
    create(two, "default", "pods", "good").orFail();
  }

  private String doctor(int status, Object... arguments) {
    Ran ran = Ran.command("doctor", config, arguments).expect(status);
    assertThat(ran.out() + ran.err()).doesNotContain(SECRET);
    return ran.out().replaceAll(" +", " ");
  }

  @Test
  void doctorNamesEachFault() throws IOException {
    assertThat(doctor(1)).contains("not tried identity").doesNotContain("ok identity");
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      awaitState(served.endpoint(), 1, "in_step");
      assertThat(doctor(1)).contains("FAILED registration the cluster has no registration");
      register(one, "--apply").expect(0);
      assertThat(doctor(0))
          .contains("as cluster \"one\"", "as cluster \"two\"")
          .doesNotContain("not tried");
      assertThat(doctor(0, "--cluster", "one", "--kubeconfig", one.api().admin().kubeconfig()))
          .contains("ok dry run");

      String foreign =
          Base64.getEncoder().encodeToString(Files.readAllBytes(two.api().certificateAuthority()));
      String stored = one.api().get(VALIDATING).body();
      String changed =
          stored
              .replaceAll("\"caBundle\": *\"[^\"]*\"", "\"caBundle\": \"" + foreign + "\"")
              .replaceAll(
                  "\"objectSelector\": *\\{}",
                  "\"objectSelector\": {\"matchLabels\": {\"a\": \"b\"}}");
      one.api().send("PUT", VALIDATING, "application/json", changed).orFail();
      assertThat(doctor(1, "--cluster", "one"))
          .contains(
              "has a wrong caBundle",
              "has another objectSelector",
              "FAILED dry run",
              "x509",
              "fix: run: fleetgate register");
      register(one, "--apply").expect(0);
      doctor(0, "--cluster", "one");

      workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
      assertThat(doctor(1, "--cluster", "one"))
          .contains("missing permission: get configmaps, list configmaps");
    }
    assertThat(doctor(1, "--cluster", "one"))
        .contains("FAILED url https://127.0.0.1:" + port + " is unreachable", "FAILED dry run");

    String proper = Files.readString(config);
    Files.writeString(
        config,
        proper
            .replace("one.kube", "x.kube")
            .replace("two.kube", "one.kube")
            .replace("x.kube", "two.kube"));
    assertThat(doctor(1))
        .containsSubsequence("FAILED identity", "swapped", "FAILED identity", "swapped");
    // Without the pins, the registrations still tell.
    Files.move(folder.resolve("kept"), folder.resolve("old-state"));
    assertThat(doctor(1)).contains("registered as \"one\"", "registered as \"two\"");
    assertThat(Ran.command("register", config, "--all", "--remove").expect(2).err())
        .contains("belongs to cluster \"one\"", "belongs to cluster \"two\"");
    Files.writeString(config, proper.replace("two.kube", "one.kube"));
    assertThat(doctor(1)).contains("the kubeconfigs of one and two lead to one cluster");
    Files.writeString(config, proper);
  }
}
