package dev.fleetgate.gateway.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.SourceFile;
import dev.fleetgate.registry.testbed.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The Helm chart on a real API server, and a replica that is run from what it installed. */
@SuppressWarnings("NullAway.Init") // JUnit sets the fields.
class ChartIT {
  private static final String EVERYTHING = "config/chart/ci/everything-values.yaml";
  private static final String COMMIT = "0123456789abcdef0123456789abcdef01234567";
  private static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  // Its own, as what is installed here stays, and would show in other tests' audits.
  private static ControlPlane api;
  private static String access;
  @TempDir private Path folder;

  @BeforeAll
  static void start() {
    api = ControlPlane.start();
    access = " --kubeconfig " + api.admin().kubeconfig();
    restrictedNamespace("chart-clusters");
  }

  @AfterAll
  static void stop() {
    if (api != null) {
      api.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "defaults, config/chart/values.yaml, 1",
    "everything, " + EVERYTHING + ", 2",
    "gitops, config/chart/ci/gitops-values.yaml, 1"
  })
  void aRestrictedNamespaceAdmitsItsObjectsAndPods(String namespace, String values, int shards)
      throws Exception {
    Programs.run("helm lint --strict config/chart --values " + values).orFail();
    List<JsonNode> objects =
        new ArrayList<>(render("--namespace " + namespace + " --values " + values));
    // This API server has no Prometheus Operator.
    objects.removeIf(object -> object.path("apiVersion").asString().startsWith("monitoring."));
    List<JsonNode> workloads = ofKind(objects, "StatefulSet");
    assertThat(workloads).hasSize(shards);
    workloads.forEach(workload -> objects.add(pod(workload)));

    restrictedNamespace(namespace);
    Path file = folder.resolve("objects.json");
    JsonMapper.shared()
        .writeValue(file, Map.of("apiVersion", "v1", "kind", "List", "items", objects));
    String applied =
        Programs.run(
                "kubectl apply --server-side --dry-run=server --validate=strict --warnings-as-errors --cache-dir "
                    + folder
                    + " --filename "
                    + file
                    + access)
            .orFail();
    assertThat(applied.lines()).hasSameSizeAs(objects);

    List<JsonNode> configurations =
        objects.stream().flatMap(object -> object.findValues("fleetgate.yaml").stream()).toList();
    assertThat(configurations).hasSize(shards);
    for (JsonNode workload : workloads) {
      String service = workload.at("/spec/serviceName").asString();
      assertThat(configurations)
          .filteredOn(
              each -> each.asString().contains("http://" + service + "." + namespace + ".svc:8080"))
          .hasSize(1);
    }
    for (JsonNode configuration : configurations) {
      assertThat(Schemas.errors(configuration.asString())).isEmpty();
      Problems problems = new Problems();
      Config.read(
          file, new SourceFile(namespace, configuration.asString().getBytes(UTF_8)), problems);
      assertThat(problems.all()).isEmpty();
    }
  }

  @Test
  void thePrometheusRuleHoldsTheAlerts() throws Exception {
    assertThat(ofKind(render("--values " + EVERYTHING), "PrometheusRule"))
        .extracting(rule -> rule.path("spec"))
        .containsExactly(Programs.document(Queries.ALERTS));
  }

  @Test
  void withItsSecretsNamedItRendersNoneOfItsOwn() throws Exception {
    assertThat(ofKind(render("--values config/chart/ci/gitops-values.yaml"), "Secret")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      replica=3 | replica
      tls.caSecret=a,tls.certificateSecret=b | not both
      clusterSources=null | set clusters or clusterSources
      url=https://a,shards[0].name=a,shards[0].selector.matchLabels.a=b | give each shard its own
      """)
  void refusesValuesThatMakeNoSense(String values, String message) throws Exception {
    Programs.Result result = Programs.run("helm template fleetgate config/chart --set " + values);
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains(message);
  }

  @Test
  void anUpgradeKeepsTheSecretsAndRollsThePodsOnlyForStartSettings() throws Exception {
    restrictedNamespace("upgraded");
    String secrets = "/api/v1/namespaces/upgraded/secrets?labelSelector=app.kubernetes.io/name";
    JsonNode first = install("upgraded", "fleetgate", "");
    List<JsonNode> generated = api.get(secrets).json().findValues("data");
    assertThat(generated).hasSize(3);

    assertThat(install("upgraded", "fleetgate", "--set audit.interval=1h")).isEqualTo(first);
    assertThat(install("upgraded", "fleetgate", "--set url=https://localhost")).isNotEqualTo(first);
    assertThat(api.get(secrets).json().findValues("data")).isEqualTo(generated);
  }

  @Test
  void aReplicaServesItsShardAndExportsWhatTheDashboardAndAlertsUse() throws Exception {
    createWhatTheValuesReferTo();
    Workspace root = new Workspace(folder);
    Path values =
        root.write(
            "values.yaml",
            Files.readString(Programs.ROOT.resolve(EVERYTHING))
                .replace("fleetgate-eu.example.com", "127.0.0.1"));
    JsonNode pod =
        install(
                "served",
                "fleetgate-eu",
                "--values "
                    + values
                    + " --set stopDelaySeconds=0,monitoring.serviceMonitor=false,monitoring.prometheusRule=false")
            .path("spec");
    List<String> arguments = new PodFiles(api, "served", root).mount(pod);
    root.write(
        "etc/fleetgate/policies/git/.worktrees/" + COMMIT + "/fleet/git.yaml", harmless("git"));
    root.write("etc/fleetgate/policies/git/.worktrees/" + COMMIT + "/.git", "");
    Files.createSymbolicLink(
        folder.resolve("etc/fleetgate/policies/git/current"), Path.of(".worktrees", COMMIT));
    root.write("kept/ca.crt", Files.readString(folder.resolve("etc/fleetgate/tls/tls.crt")));

    try (Jar jar = new Jar(folder, QUICK_START, arguments.toArray(String[]::new))) {
      Endpoint gateway = jar.endpoint(root);
      assertThat(pod.findValues("httpGet"))
          .hasSize(3)
          .allMatch(probe -> gateway.admin(probe.path("path").asString()).statusCode() == 200);
      assertThat(gateway.admin("/api/v1/clusters").statusCode()).isEqualTo(401);
      assertThat(gateway.metric("fleetgate_policies{cluster=\"spoke\"}")).isEqualTo(3);
      String token =
          Hashing.hmacSha256(Files.readAllBytes(folder.resolve("etc/fleetgate/callers/key")))
              .hashString("spoke", UTF_8)
              .toString();
      assertThat(gateway.verdict("spoke", "default", "gold", "Authorization", "Bearer " + token))
          .contains("a Pod needs an owner");
      assertThat(gateway.admin("/metrics").body())
          .contains(COMMIT)
          .doesNotContain("cluster=\"lab\"");

      List<Queries.Query> queries = Queries.all();
      assertThat(queries).hasSizeGreaterThan(40);
      await()
          .atMost(Jar.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(Queries.missingFrom(gateway.admin("/metrics").body(), queries))
                      .isEmpty());
      jar.terminate();
      assertThat(jar.exitStatus()).isZero();
    }
  }

  /** And a cluster in the hub, and a Pod for the audit to find. */
  private static void createWhatTheValuesReferTo() throws IOException {
    restrictedNamespace("served");
    String kubeconfig =
        Files.readString(api.admin().kubeconfig())
            .replace(
                "certificate-authority: '" + api.certificateAuthority(),
                "certificate-authority-data: '"
                    + Base64.getEncoder()
                        .encodeToString(Files.readAllBytes(api.certificateAuthority())));
    create(
        "served/secrets",
        Map.of(
            "metadata",
            Map.of("name", "lab"),
            "stringData",
            Map.of("kubeconfig", kubeconfig, "token", "of-the-other-shard")));
    create(
        "served/configmaps",
        Map.of(
            "metadata",
            Map.of("name", "more-policies"),
            "data",
            Map.of("more.yaml", harmless("more"))));
    create(
        "chart-clusters/secrets",
        Map.of(
            "metadata",
            Map.of(
                "name",
                "spoke-kubeconfig",
                "labels",
                Map.of("cluster.x-k8s.io/cluster-name", "spoke")),
            "stringData",
            Map.of("value", kubeconfig)));
    create(
        "default/pods",
        Map.of(
            "metadata",
            Map.of("name", "unowned", "labels", Map.of("a", "b")),
            "spec",
            Map.of("containers", List.of(Map.of("name", "a", "image", "a")))));
  }

  private static String harmless(String name) {
    return Workspace.policy(name, "Deny", "validations: [{expression: 'true'}]");
  }

  private static void create(String collection, Map<String, Object> object) {
    api.post("/api/v1/namespaces/" + collection, JsonMapper.shared().writeValueAsString(object))
        .orFail();
  }

  private static void restrictedNamespace(String name) {
    api.post(
            "/api/v1/namespaces",
            "metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}"
                .formatted(name))
        .orFail();
  }

  private static List<JsonNode> render(String options) throws Exception {
    return Programs.documents(
        Programs.run("helm template fleetgate config/chart " + options).orFail());
  }

  /** Gives the Pod template of the workload. */
  private static JsonNode install(String namespace, String workload, String options)
      throws Exception {
    Programs.run(
            "helm upgrade --install fleetgate config/chart --namespace "
                + namespace
                + " "
                + options
                + access)
        .orFail();
    return api.get("/apis/apps/v1/namespaces/" + namespace + "/statefulsets/" + workload)
        .orFail()
        .json()
        .at("/spec/template");
  }

  private static List<JsonNode> ofKind(List<JsonNode> objects, String kind) {
    return objects.stream().filter(object -> object.path("kind").asString().equals(kind)).toList();
  }

  /** The Pod that the StatefulSet's controller would make. */
  private static JsonNode pod(JsonNode workload) {
    ObjectNode pod = (ObjectNode) workload.at("/spec/template").deepCopy();
    pod.put("apiVersion", "v1")
        .put("kind", "Pod")
        .withObject("/metadata")
        .put("name", workload.at("/metadata/name").asString() + "-0")
        .set("namespace", workload.at("/metadata/namespace"));
    for (JsonNode claim : workload.at("/spec/volumeClaimTemplates")) {
      String name = claim.at("/metadata/name").asString();
      pod.withArray("/spec/volumes")
          .addObject()
          .put("name", name)
          .putObject("persistentVolumeClaim")
          .put("claimName", name);
    }
    return pod;
  }
}
