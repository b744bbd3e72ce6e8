package dev.fleetgate.gateway.rollout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Databases;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Postgres;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.SteadyWrites;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Revisions go through stages in running gateways. */
class RolloutIT {
  private static final String NO_BAD_PODS =
      denying("bad", "pods", "object.metadata.name != 'bad'", "no bad pods");
  private static final String NO_PODS = denying("none", "pods", "false", "no pods at all");

  @TempDir Path folder;
  private Workspace workspace;
  private Path config;

  @BeforeEach
  void writePolicy() {
    workspace = new Workspace(folder);
    workspace.write("shop.yaml", Workspace.shop("gold"));
    commit(NO_BAD_PODS);
  }

  private static String denying(String name, String resource, String expression, String message) {
    return Workspace.onCreate(
        name,
        resource,
        "validations: [{expression: \"%s\", message: %s}]".formatted(expression, message),
        "");
  }

  private void commit(String policies) {
    workspace.write("policies/all.yaml", policies);
  }

  private Path configure(String name, String more, String rollout, String... clusters) {
    config =
        workspace.write(
            name + ".yaml",
            """
        version: 1
        stateDir: %s
        admission: {port: 0}
        admin: {port: 0}
        policySets: [{name: all, path: policies, %s}]
        clusters: [%s]
        %s
        """
                .formatted(
                    name.equals("fleetgate") ? "kept" : name,
                    rollout,
                    String.join(", ", clusters),
                    more));
    return config;
  }

  private static String stages(String staging, String rest) {
    return "rollout: {stages: [{clusterSelector: {matchLabels: {env: staging}}, %s}, {%s}]}"
        .formatted(staging, rest);
  }

  private static String snapshot(String name) {
    return "{name: %1$s, snapshot: shop.yaml, auth: none, labels: {env: %1$s}}".formatted(name);
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Jar.TIMEOUT).pollInterval(Duration.ofMillis(200)).untilAsserted(assertion);
  }

  private Ran rollout(String... options) {
    return Ran.command(
        "rollout",
        config,
        Stream.concat(Stream.of("--policy-set", "all"), Stream.of(options)).toArray());
  }

  private static Value seenBy(Endpoint gateway) {
    return Json.parse(gateway.admin("/api/v1/rollouts").body()).at("rollouts").items().get(0);
  }

  private static void awaitState(Endpoint gateway, String state) {
    eventually(
        () ->
            assertThat(seenBy(gateway).at("state").text())
                .as(Json.text(seenBy(gateway)))
                .isEqualTo(state));
  }

  private static void awaitObserved(Endpoint gateway) {
    eventually(
        () -> assertThat(seenBy(gateway).at("cause").text()).contains("time has not passed"));
  }

  private static String verdict(Endpoint gateway, String cluster, String name) {
    return Endpoint.verdict(
        gateway.validate(
            cluster,
            Reviews.request("shop", "gold").with("object", Json.parse(Reviews.pod(name, "gold")))));
  }

  private List<String> steps() {
    return Json.parse(Ran.command("report", config, "-o", "json").expect(0).out())
        .at("rollouts")
        .items()
        .stream()
        .map(step -> step.at("step").text())
        .toList();
  }

  private static String webhooks(LiveCluster cluster) {
    return cluster
        .api()
        .get("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/fleetgate")
        .body();
  }

  private static String nativePolicies(LiveCluster cluster) {
    return cluster
        .api()
        .get("/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies")
        .body();
  }

  private static String createConfigMap(LiveCluster cluster, String name) {
    return LiveCluster.outcome(
        cluster
            .api()
            .post(
                "/api/v1/namespaces/default/configmaps?dryRun=All",
                "{\"metadata\": {\"name\": \"%s\"}}".formatted(name)));
  }

  @Test
  void aRevisionThatDeniesAllPodsHaltsInStagingAndTheNextReachesBothClusters() throws Exception {
    LiveCluster staging = LiveCluster.named("one");
    LiveCluster prod = LiveCluster.named("two");
    configure(
        "fleetgate",
        "",
        stages("trial: 2s, minRequests: 1", "trial: 1s, approval: true"),
        staging.configured(
            workspace,
            staging.api().admin().kubeconfig(),
            "register: true, native: true, labels: {env: staging}"),
        prod.configured(
            workspace, prod.api().admin().kubeconfig(), "register: true, native: true"));
    try (Gateway gateway = Gateway.start(config);
        SteadyWrites inStaging = new SteadyWrites(staging);
        SteadyWrites inProd = new SteadyWrites(prod)) {
      Endpoint endpoint = Endpoint.of(gateway);
      commit(NO_BAD_PODS + NO_PODS);
      awaitState(endpoint, "halted");
      assertThat(rollout().expect(1).out())
          .contains(
              "halted in stage 1",
              "one  CREATE Pod default/good by ",
              "all:none/none",
              "no pods at all")
          .doesNotContain("two  CREATE");
      assertThat(endpoint.metric("fleetgate_rollout_state{set=\"all\",state=\"halted\"}"))
          .isEqualTo(1);

      commit(
          NO_BAD_PODS
              + denying("maps", "configmaps", "object.metadata.name != 'worse'", "no such maps"));
      eventually(() -> assertThat(webhooks(staging)).contains("trial.fleetgate.dev", "configmaps"));
      assertThat(webhooks(prod)).doesNotContain("configmaps");
      eventually(() -> assertThat(nativePolicies(staging)).contains("no bad pods"));
      assertThat(nativePolicies(staging)).doesNotContain("no pods at all", "no such maps");
      eventually(
          () -> {
            assertThat(createConfigMap(staging, "fine")).isEqualTo("allowed");
            assertThat(seenBy(endpoint).at("state").text()).isEqualTo("awaiting_approval");
          });
      eventually(() -> assertThat(nativePolicies(staging)).contains("no such maps"));
      assertThat(nativePolicies(prod)).contains("no bad pods").doesNotContain("no such maps");
      assertThat(printedRegistration(endpoint, "two"))
          .contains("no bad pods", "trial.fleetgate.dev")
          .doesNotContain("no such maps");
      rollout("--promote").expect(0);
      for (LiveCluster cluster : List.of(staging, prod)) {
        eventually(() -> assertThat(createConfigMap(cluster, "worse")).contains("no such maps"));
        eventually(() -> assertThat(webhooks(cluster)).doesNotContain("trial.fleetgate.dev"));
        eventually(() -> assertThat(nativePolicies(cluster)).contains("no such maps"));
      }
      assertThat(steps())
          .containsExactly(
              "initial",
              "trial_started",
              "halted",
              "replaced",
              "trial_started",
              "promoted",
              "trial_started",
              "awaiting_approval",
              "promoted",
              "completed");
    } finally {
      disconnect(staging, prod);
    }
  }

  private String printedRegistration(Endpoint gateway, String cluster) throws IOException {
    String withUrl = "admission: {url: '" + gateway.url("") + "'}";
    Path file =
        workspace.write(
            "url.yaml", Files.readString(config).replace("admission: {port: 0}", withUrl));
    return Ran.command("register", file, "--cluster", cluster).expect(0).out();
  }

  private void disconnect(LiveCluster... clusters) {
    Ran.command("register", config, "--all", "--remove");
    for (LiveCluster cluster : clusters) {
      cluster.unregister();
      eventually(() -> assertThat(createConfigMap(cluster, "worse")).isEqualTo("allowed"));
    }
  }

  @Test
  void twoReplicasCountTogetherAndOneIsKilledDuringTheTrial() throws Exception {
    Postgres server = Databases.server();
    String history = "history: {url: '" + server.url(server.newDatabase()) + "'}";
    String stages = stages("trial: 1h, maxNewDenials: 1", "trial: 1s");
    configure("fleetgate", history, stages, snapshot("staging"), snapshot("prod"));
    Path second = configure("second", history, stages, snapshot("staging"), snapshot("prod"));
    try (Jar killed = Jar.serve(workspace)) {
      Endpoint doomed = killed.endpoint(workspace);
      commit(NO_BAD_PODS + NO_PODS);
      awaitObserved(doomed);
      // Its state folder is empty, and the files are no longer those in force.
      try (Gateway gateway = Gateway.start(second)) {
        Endpoint survivor = Endpoint.of(gateway);
        assertThat(verdict(survivor, "prod", "web")).isEqualTo("allowed");
        assertThat(verdict(survivor, "prod", "bad")).contains("no bad pods");
        assertThat(verdict(doomed, "staging", "first")).isEqualTo("allowed");
        eventually(() -> assertThat(rollout().out()).contains("new denials: 1"));
        killed.close();
        assertThat(verdict(survivor, "staging", "second")).isEqualTo("allowed");
        awaitState(survivor, "halted");
        assertThat(rollout().expect(1).out()).contains("new denials: 2");

        commit(denying("bad", "pods", "object.metadata.name != 'bad'", "still none"));
        awaitState(survivor, "trial");
        assertThat(rollout("--promote", "--revision", "0000000").expect(2).err())
            .contains("is of revision");
        rollout("--promote").expect(0);
        eventually(() -> assertThat(verdict(survivor, "prod", "bad")).contains("still none"));
        assertThat(steps()).endsWith("promoted", "trial_started", "promoted", "completed");
      }
    }
  }

  @Test
  void anUntriedRevisionTakesEffectNeitherAfterAnAbortNorWithoutTheDatabase() throws Exception {
    String stages = stages("trial: 1h", "trial: 1h");
    configure("fleetgate", "", "", snapshot("staging"), snapshot("prod"));
    Gateway.start(config).close();
    // The rollout is added while the gateway is down, together with a change.
    configure("fleetgate", "", stages, snapshot("staging"), snapshot("prod"));
    commit(NO_PODS);
    String pod = workspace.write("pod.json", Reviews.pod("web", "gold")).toString();
    try (Gateway gateway = Gateway.start(config)) {
      Endpoint endpoint = Endpoint.of(gateway);
      awaitState(endpoint, "trial");
      rollout("--promote").expect(0);
      eventually(() -> assertThat(verdict(endpoint, "staging", "web")).contains("no pods at all"));
      Ran.command("review", config, "--cluster", "staging", "--namespace", "shop", pod).expect(1);
      Ran.command("review", config, "--cluster", "prod", "--namespace", "shop", pod).expect(0);
      Ran.command("review", config, "--cluster", "prod", "--namespace", "shop", "--files", pod)
          .expect(1);
      rollout("--abort").expect(0);
      eventually(() -> assertThat(verdict(endpoint, "staging", "web")).isEqualTo("allowed"));
    }
    String down = "history: {url: 'postgresql://127.0.0.1:" + unusedPort() + "/none'}";
    for (String history : List.of("", down)) {
      try (Gateway gateway =
          Gateway.start(configure("fleetgate", history, stages, snapshot("staging")))) {
        Endpoint endpoint = Endpoint.of(gateway);
        assertThat(verdict(endpoint, "staging", "web")).isEqualTo("allowed");
        assertThat(verdict(endpoint, "staging", "bad")).contains("no bad pods");
        assertThat(seenBy(endpoint).at("state").text()).isEqualTo("aborted");
        assertThat(endpoint.metric("fleetgate_rollout_paused{set=\"all\"}"))
            .isEqualTo(history.isEmpty() ? 0 : 1);
      }
    }
    for (String history : List.of("", down)) {
      configure("elsewhere", history, stages, snapshot("staging"));
      assertThat(Ran.command("register", config, "--all").expect(2).err())
          .contains("cannot tell which revisions");
    }
    workspace.write(
        "elsewhere.yaml",
        Files.readString(config).replace("{port: 0}\nadmin", "{url: 'https://gate.test'}\nadmin"));
    workspace.write("elsewhere/ca.crt", Files.readString(folder.resolve("kept/ca.crt")));
    assertThat(Ran.command("register", config, "--all", "--files").expect(0).out())
        .contains("pods");
    assertThat(
            Ran.command("check", configure("alone", "replicas: {}", stages, snapshot("staging")))
                .expect(1)
                .out())
        .contains("a rollout needs history.url");
  }

  @Test
  void aHaltOutlastsANewNameARestoredDatabaseAndANewReplicaThatMustWaitForIt() throws Exception {
    Postgres server = Databases.server();
    String database = server.newDatabase();
    String history = "history: {url: '" + server.url(database) + "'}";
    String stages = stages("trial: 1h", "trial: 1h");
    configure("fleetgate", history, stages, snapshot("staging"));
    try (Gateway gateway = Gateway.start(config)) {
      Endpoint endpoint = Endpoint.of(gateway);
      commit(NO_PODS);
      awaitObserved(endpoint);
      server.execute(database, "CREATE TABLE backup AS SELECT state FROM rollouts");
      assertThat(verdict(endpoint, "staging", "web")).isEqualTo("allowed");
      awaitState(endpoint, "halted");
      server.execute(database, "UPDATE rollouts SET state = (SELECT state FROM backup)");
      eventually(() -> assertThat(steps()).endsWith("halted", "initial"));
      assertThat(rollout().expect(1).out()).contains("halted in stage 1");

      workspace.write("fleetgate.yaml", Files.readString(config).replace("name: all", "name: new"));
      eventually(() -> assertThat(seenBy(endpoint).at("set").text()).isEqualTo("new"));
      assertThat(seenBy(endpoint).at("state").text()).isEqualTo("halted");
      assertThat(verdict(endpoint, "staging", "web")).isEqualTo("allowed");
    }
    server.execute(database, "ALTER TABLE rollouts RENAME TO away");
    // This also gives the set its old name again.
    configure("second", history, stages, snapshot("staging"));
    // The first start leaves the halted files as its last good state.
    Gateway.start(config).close();
    try (Gateway gateway = Gateway.start(config)) {
      Endpoint endpoint = Endpoint.of(gateway);
      assertThat(Json.text(endpoint.status())).contains("cannot tell yet which revisions");
      assertThat(endpoint.admin("/readyz").statusCode()).isEqualTo(503);
      server.execute(database, "ALTER TABLE away RENAME TO rollouts");
      assertThat(verdict(endpoint.whenReady(), "staging", "web")).isEqualTo("allowed");
      assertThat(verdict(endpoint, "staging", "bad")).contains("no bad pods");
    }
  }

  @Test
  void aSetThatARevisionInForceNeedsIsHeldBackAlsoAfterARestart() throws Exception {
    commitWithTemplate("Old");
    configure(
        "fleetgate",
        "",
        stages("trial: 1h", "trial: 1h") + "}, {name: templates, path: templates.yaml",
        snapshot("staging"),
        snapshot("prod"));
    Gateway.start(config).close();
    commitWithTemplate("Renamed");
    Gateway.start(config).close();
    try (Gateway gateway = Gateway.start(config)) {
      Endpoint endpoint = Endpoint.of(gateway);
      eventually(() -> assertThat(seenBy(endpoint).at("cause").text()).contains("does not link"));
      rollout("--promote").expect(0);
      eventually(() -> assertThat(verdict(endpoint, "staging", "web")).endsWith("Renamed"));
      assertThat(verdict(endpoint, "prod", "web")).endsWith("Old");
    }
  }

  /** A constraint that denies with its kind's name, and its template in another set. */
  private void commitWithTemplate(String kind) {
    String both = Constraints.rego(kind, "msg := \"" + kind + "\"", "");
    int split = both.lastIndexOf("---", both.indexOf("constraints.gatekeeper"));
    workspace.write("templates.yaml", both.substring(0, split));
    commit(both.substring(split));
  }

  private static int unusedPort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Test
  void aTrialAuditsAndAllowsWhatOnlyItAsksForAndEndsWhenTheRolloutIsRemoved() throws Exception {
    String maps = denying("maps", "configmaps", "false", "no maps");
    commit(denying("secrets", "secrets", "false", "no secrets"));
    configure("fleetgate", "", stages("trial: 1h", "trial: 1h"), snapshot("staging"));
    try (Gateway gateway = Gateway.start(config)) {
      Endpoint endpoint = Endpoint.of(gateway);
      commit(maps + NO_BAD_PODS);
      eventually(
          () ->
              assertThat(rollout().out())
                  .contains(
                      "newly flagged: 1",
                      "staging  ConfigMap shop/tier  all:maps/maps",
                      "saw no request for the changed policy all:bad/bad"));
      assertThat(endpoint.verdict("staging", "unknown", "gold")).isEqualTo("allowed");

      configure("fleetgate", "", "", snapshot("staging"));
      eventually(() -> assertThat(folder.resolve("kept/rollouts")).isEmptyDirectory());
      eventually(() -> assertThat(verdict(endpoint, "staging", "bad")).contains("no bad pods"));
      configure("fleetgate", "", stages("trial: 1h", "trial: 1h"), snapshot("staging"));
      eventually(
          () ->
              assertThat(steps())
                  .containsSubsequence("trial_started", "initial")
                  .endsWith("initial"));
      assertThat(verdict(endpoint, "staging", "bad")).contains("no bad pods");
    }
  }
}
