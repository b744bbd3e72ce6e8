package dev.fleetgate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Resources;
import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.User;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Kyverno's policies on two real API servers, with the role and the webhooks of register. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KyvernoIT {
  private static final String SHOP = "/api/v1/namespaces/kv-shop/";
  private static final String WEB = "/apis/apps/v1/namespaces/kv-shop/deployments/web";
  private static final String WIDGETS = "/apis/kv.example.com/v1/namespaces/kv-shop/widgetry";
  private static final String RBAC = "/apis/rbac.authorization.k8s.io/v1/";
  private static final String DEFINITION =
      "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgetry.kv.example.com";
  private static final String WORD = "c3dvcmRmaXNo";

  private final LiveCluster one = LiveCluster.named("one");
  private final LiveCluster two = LiveCluster.named("two");
  private Workspace workspace;
  private Path config;
  private Gateway gateway;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException, CannotRunException {
    workspace = new Workspace(folder);
    for (String file : List.of("facts.yaml", "requests.yaml")) {
      workspace.write(
          "policies/" + file,
          Resources.toString(Resources.getResource("kyverno-live/" + file), UTF_8));
    }
    String settings = "register: true, webhook: {timeoutSeconds: 10}";
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      config =
          workspace.write(
              "fleetgate.yaml",
              """
              version: 1
              stateDir: kept
              admission: {port: %d}
              admin: {port: 0}
              policySets: [{name: all, path: policies}]
              clusters: [%s, %s]
              """
                  .formatted(
                      free.getLocalPort(),
                      one.configured(workspace, folder.resolve("one.kubeconfig"), settings),
                      two.configured(workspace, folder.resolve("two.kubeconfig"), settings)));
    }
    for (LiveCluster cluster : List.of(one, two)) {
      populate(cluster);
      register(cluster, "--rbac", "--apply").expect(0);
      String answer =
          cluster
              .api()
              .post("/api/v1/namespaces/kube-system/serviceaccounts/fleetgate/token", "{}")
              .orFail()
              .body();
      User own =
          new User(cluster.api(), "fleetgate", Json.parse(answer).at("status").at("token").text());
      Files.copy(own.kubeconfig(), folder.resolve(cluster.name() + ".kubeconfig"));
    }
    defineWidgets();
    gateway = Gateway.start(config);
    soon(() -> ask(one, "version", ""), "found=v1.");
    soon(() -> ask(two, "version", ""), "found=v1.");
  }

  private static void populate(LiveCluster cluster) {
    cluster.namespace("kv-shop", false);
    ControlPlane api = cluster.api();
    api.post(
            SHOP + "serviceaccounts",
            "metadata: {name: of-%s, labels: {kv: 'yes'}}".formatted(cluster.name()))
        .orFail();
    api.post(SHOP + "serviceaccounts", "metadata: {name: unlabelled}").orFail();
    api.post(SHOP + "secrets", "metadata: {name: vault}\ndata: {word: %s}".formatted(WORD))
        .orFail();
    api.apply(
            WEB,
            """
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 2
              selector: {matchLabels: {tier: web}, matchExpressions: [{key: app, operator: In, values: [b, a]}]}
              template: {metadata: {labels: {tier: web, app: a}}, spec: {containers: [{name: a, image: a}]}}
            """)
        .orFail();
  }

  /** Only in the first cluster, and with a plural that nothing could guess. */
  private void defineWidgets() {
    one.api()
        .apply(
            DEFINITION,
            """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: widgetry.kv.example.com}
            spec:
              group: kv.example.com
              scope: Namespaced
              names: {kind: Widget, plural: widgetry}
              versions:
                - name: v1
                  served: true
                  storage: true
                  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                  subresources: {scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
            """)
        .orFail();
    soon(() -> createWidget("good"), "allowed");
  }

  @AfterAll
  void stop() {
    if (gateway != null) {
      gateway.close();
    }
    for (LiveCluster cluster : List.of(one, two)) {
      register(cluster, "--remove", "--force").expect(0);
      soon(() -> ask(cluster, "version", ""), "allowed");
      cluster.api().delete(WEB);
      cluster.api().delete(SHOP + "secrets/vault");
    }
    one.api().delete(DEFINITION);
  }

  private Ran register(LiveCluster cluster, Object... arguments) {
    Stream<Object> target =
        Stream.of("--cluster", cluster.name(), "--kubeconfig", cluster.api().admin().kubeconfig());
    return Ran.command("register", config, Stream.concat(target, Stream.of(arguments)).toArray());
  }

  private static String ask(LiveCluster cluster, String rule, String name) {
    return LiveCluster.outcome(
        cluster
            .api()
            .post(
                SHOP + "configmaps?dryRun=All",
                "metadata: {name: %s}\ndata: {name: '%s'}".formatted(rule, name)));
  }

  private String createWidget(String name) {
    return LiveCluster.outcome(
        one.api()
            .post(
                WIDGETS,
                "apiVersion: kv.example.com/v1\nkind: Widget\nmetadata: {name: %s}\nspec: {replicas: 1}"
                    .formatted(name)));
  }

  private static void soon(Supplier<String> outcome, String expected) {
    await().atMost(Jar.TIMEOUT).untilAsserted(() -> assertThat(outcome.get()).contains(expected));
  }

  @Test
  void eachClusterAnswersWithItsOwnObjects() {
    assertThat(ask(one, "accounts", "")).contains("found=[\"of-one\"];");
    assertThat(ask(two, "accounts", "")).contains("found=[\"of-two\"];");
    assertThat(ask(two, "global", "")).contains("found=[\"of-two\",\"unlabelled\"];");
    assertThat(ask(one, "widgets", "")).contains("found=[\"good\"];");
    assertThat(ask(two, "widgets", "")).contains("found=unserved;");
    assertThat(ask(one, "discovery", "")).contains("found=v1;");
    assertThat(ask(two, "discovery", "")).contains("found=unserved;");
    assertThat(ask(one, "access", "system:masters")).contains("found=true;");
    assertThat(ask(one, "access", "guests")).contains("found=false;");
  }

  @Test
  void aCustomResourceIsCachedOnceItWasListed() {
    assertThat(ask(one, "widgets", "")).contains("good");
    soon(
        () ->
            Endpoint.of(gateway)
                .status()
                .at("clusters")
                .items()
                .get(0)
                .at("caches")
                .items()
                .stream()
                .map(cache -> cache.at("kind").text() + " " + cache.at("state").text())
                .collect(Collectors.joining(", ")),
        "Widget synced");
  }

  @Test
  void aScaleIsWhatTheApiServerSays() {
    Value real = Json.parse(one.api().get(WEB + "/scale").orFail().body());
    assertThat(ask(one, "replicas", "").replaceAll("\\s+", " "))
        .contains(Json.text(ListValue.of(real.at("spec"), real.at("status"))));
  }

  @Test
  void aDefaultCoversWhatIsAbsentButNotWhatIsForbidden() {
    assertThat(ask(one, "computed", "serviceaccounts")).contains("found=absent;");
    assertThat(ask(one, "computed", "limitranges"))
        .startsWith("503")
        .contains("LimitRange of cluster \"one\" is unavailable")
        .doesNotContain("found=");
  }

  @Test
  void aSecretIsReadWithoutTheRightToListThem() {
    assertThat(ask(one, "secret", "vault")).contains("found=" + WORD);
    assertThat(ask(one, "secret", "../serviceaccounts/unlabelled")).contains("found=absent;");
    assertThat(ask(one, "secret", "")).contains("found=absent;");
    assertThat(
            Json.parse(one.api().get(RBAC + "clusterroles/fleetgate").body()).at("rules").items())
        .filteredOn(rule -> rule.at("resources").items().contains(new StringValue("secrets")))
        .map(rule -> Json.text(rule.at("verbs")))
        .containsExactly("[\"get\"]");
  }

  @Test
  void rolesComeFromEachClustersBindings() {
    assertThat(ask(one, "admin", "")).contains("an administrator");
    assertThat(ask(one, "editor", "")).isEqualTo("allowed");
    one.api()
        .post(
            RBAC + "namespaces/kv-shop/rolebindings",
            """
            metadata: {name: editors}
            roleRef: {kind: Role, name: editor}
            subjects: [{kind: Group, name: "system:masters"}]
            """)
        .orFail();
    soon(() -> ask(one, "editor", ""), "roles=[\"kv-shop:editor\"];");
    assertThat(ask(two, "editor", "")).isEqualTo("allowed");
  }

  @Test
  void subresourcesAndNodesAreJudged() {
    ControlPlane api = one.api();
    assertThat(api.post(SHOP + "pods/web/exec?stdout=true&command=sh", "").body())
        .contains("no sh in web");
    assertThat(api.post(SHOP + "pods/web/exec?stdout=true&command=ls", "").status()).isEqualTo(404);
    for (String scale : List.of(WEB + "/scale?dryRun=All", WIDGETS + "/good/scale?dryRun=All")) {
      assertThat(api.mergePatch(scale, "{\"spec\": {\"replicas\": 4}}").body())
          .contains("at most three");
      api.mergePatch(scale, "{\"spec\": {\"replicas\": 3}}").orFail();
    }
    assertThat(api.post("/api/v1/nodes?dryRun=All", "metadata: {name: kv-a}").body())
        .contains("needs a zone");
    api.post("/api/v1/nodes?dryRun=All", "metadata: {name: kv-a, labels: {zone: a}}").orFail();
    assertThat(createWidget("bad")).contains("no bad widget");
  }

  @Test
  void celPoliciesSeeUpdatesAndDeletes() {
    ControlPlane api = two.api();
    String locked = SHOP + "configmaps/kv-locked";
    api.post(SHOP + "configmaps", "metadata: {name: kv-locked}\ndata: {state: locked}").orFail();
    assertThat(api.mergePatch(locked, "{\"data\": {\"more\": \"a\"}}").body())
        .contains("Policy locked failed: UPDATE is locked for of-two");
    assertThat(api.delete(locked).body())
        .contains("Policy locked failed: DELETE is locked for of-two");
    String opened = api.mergePatch(locked, "{\"data\": {\"state\": \"open\"}}").orFail().body();
    assertThat(Json.parse(opened).at("data").at("previous").text()).isEqualTo("locked");
    api.delete(locked).orFail();
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void theStoppedGatewayBlocksOnlyItsKindsAndLeftRecordsWithoutSecrets() throws IOException {
    assertThat(ask(one, "secret", "vault")).contains(WORD);
    assertThat(ask(one, "widgets", "")).contains("good");
    assertThat(
            one.api()
                .post(SHOP + "secrets", "metadata: {name: pointer}\ndata: {word: " + WORD + "}")
                .body())
        .contains("found=absent;");
    gateway.close();
    gateway = null;
    assertThat(createWidget("late")).contains("failed calling webhook");
    one.api().post(SHOP + "serviceaccounts?dryRun=All", "metadata: {name: late}").orFail();

    assertThat(Records.everything(workspace)).contains("widgetry").doesNotContain(WORD);
    String replay = Ran.command("replay", config, "--cluster", "one").out();
    assertThat(replay).contains("0 newly denied, 0 newly allowed");
    assertThat(replay.lines().filter(line -> line.contains("undetermined:")))
        .as("only rules that can see Secret data lack their facts")
        .isNotEmpty()
        .allMatch(line -> line.matches(".*facts/(computed|secret|pointer).*"));
  }
}
