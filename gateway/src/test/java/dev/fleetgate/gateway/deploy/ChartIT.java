package dev.fleetgate.gateway.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.GitRepository;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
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
  /**
   * They need a removed cluster, a tenant, an agent, native policies or a rollout, which other
   * tests have.
   */
  private static final List<String> WITHOUT_SERIES =
      List.of(
          "fleetgate_removed_cluster",
          "fleetgate_tenant_cache_state",
          "fleetgate_agent_tunnels",
          "fleetgate_rollout_state",
          "fleetgate_rollout_paused",
          "fleetgate_native_state");

  private static final String EVERYTHING = "config/chart/ci/everything-values.yaml";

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
    ofKind(objects, "Job").forEach(job -> objects.add(pod(job)));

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
  void theJobCreatesOnlyTheSecretsThatAreNotNamed() throws Exception {
    assertThat(ofKind(render("--values config/chart/ci/gitops-values.yaml"), "Job")).isEmpty();
    JsonNode job = ofKind(render("--set tls.caSecret=a,callerKeySecret=b"), "Job").get(0);
    assertThat(job.findValue("args").valueStream().skip(3).map(JsonNode::asString))
        .containsExactly("--admin-token=fleetgate-admin");
  }

  @Test
  void renderingsAreTheSameAndApplyingThemKeepsTheSecrets() throws Exception {
    restrictedNamespace("applied");
    String template = "helm template fleetgate config/chart --namespace applied";
    String rendered = Programs.run(template).orFail();
    assertThat(Programs.run(template).orFail()).isEqualTo(rendered);
    Path file = Files.writeString(folder.resolve("rendered.yaml"), rendered);
    String apply = "kubectl apply --cache-dir " + folder + " --filename " + file + access;

    Programs.run(apply).orFail();
    String[] job = job("applied");
    try (Jar first = new Jar(folder, job);
        Jar second = new Jar(folder, job)) {
      assertThat(first.exitStatus()).as(first.err()).isZero();
      assertThat(second.exitStatus()).as(second.err()).isZero();
      assertThat((first.out() + second.out()).lines().sorted())
          .containsExactly(
              "created Secret applied/fleetgate-admin",
              "created Secret applied/fleetgate-ca",
              "created Secret applied/fleetgate-callers",
              "kept Secret applied/fleetgate-admin",
              "kept Secret applied/fleetgate-ca",
              "kept Secret applied/fleetgate-callers");
    }
    List<JsonNode> created = secrets("applied");

    Programs.run(apply + " --prune --selector app.kubernetes.io/instance=fleetgate").orFail();
    Programs.run(apply + " --server-side --force-conflicts").orFail();
    assertThat(secrets("applied")).isEqualTo(created);
    assertThat(
            Programs.run(
                    "kubectl auth can-i --list --namespace applied --as system:serviceaccount:applied:fleetgate-secrets --cache-dir "
                        + folder
                        + access)
                .orFail()
                .lines())
        .filteredOn(line -> line.startsWith("secrets"))
        .singleElement()
        .asString()
        .endsWith("[create]");
  }

  @Test
  void theJobFailsIfItCannotCreateASecret() throws Exception {
    Ran job =
        Ran.arguments(
            "create-secrets",
            "--kubeconfig=" + api.user("no-secrets").kubeconfig(),
            "--namespace=default",
            "--ca=refused");
    assertThat(job.expect(2).err()).contains("create", "secrets");
  }

  @Test
  void anUpgradeKeepsTheSecretsThatAnEarlierChartRendered() throws Exception {
    restrictedNamespace("earlier");
    Workspace chart = new Workspace(folder.resolve("earlier"));
    chart.write("Chart.yaml", "{apiVersion: v2, name: fleetgate, version: 0.1.0}");
    chart.write(
        "templates/secrets.yaml",
        """
        {{- range list "ca" "admin" "callers" }}
        ---
        apiVersion: v1
        kind: Secret
        metadata:
          name: fleetgate-{{ . }}
          labels: {app.kubernetes.io/name: fleetgate, app.kubernetes.io/instance: fleetgate}
          annotations: {helm.sh/resource-policy: keep}
        data: {key: {{ randAlphaNum 48 | b64enc }}}
        {{- end }}
        """);
    Programs.run("helm install fleetgate " + chart.folder() + " --namespace earlier" + access)
        .orFail();
    List<JsonNode> rendered = secrets("earlier");

    install("earlier", "fleetgate", "");
    runJob("earlier");
    assertThat(secrets("earlier")).isEqualTo(rendered);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      replica=3 | replica
      tls.caSecret=a,tls.certificateSecret=b | not both
      hostCluster=a,excludeOwnNamespace=false | no use without excludeOwnNamespace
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
    JsonNode first = install("upgraded", "fleetgate", "");
    runJob("upgraded");
    List<JsonNode> generated = secrets("upgraded");

    assertThat(install("upgraded", "fleetgate", "--set audit.interval=1h")).isEqualTo(first);
    assertThat(install("upgraded", "fleetgate", "--set url=https://localhost")).isNotEqualTo(first);
    Programs.run("helm rollback fleetgate 1 --namespace upgraded" + access).orFail();
    Programs.run("helm uninstall fleetgate --namespace upgraded" + access).orFail();
    assertThat(secrets("upgraded")).isEqualTo(generated);
  }

  @Test
  void aReplicaServesItsShardAndExportsWhatTheDashboardAndAlertsUse() throws Exception {
    createWhatTheValuesReferTo();
    Workspace root = new Workspace(folder);
    GitRepository repository = GitRepository.create(folder.resolve("repository"));
    String commit = repository.write("fleet/git.yaml", harmless("git")).commit();
    Path values =
        root.write(
            "values.yaml",
            Files.readString(Programs.ROOT.resolve(EVERYTHING))
                .replace("fleetgate-eu.example.com", "127.0.0.1")
                .replace("git@git.example.com:platform/policies.git", repository.url()));
    JsonNode pod =
        install(
                "served",
                "fleetgate-eu",
                "--values "
                    + values
                    + " --set stopDelaySeconds=0,monitoring.serviceMonitor=false,monitoring.prometheusRule=false")
            .path("spec");
    runJob("served");
    List<String> arguments = new PodFiles(api, "served", root).mount(pod);
    root.write("kept/ca.crt", Files.readString(folder.resolve("etc/fleetgate/tls/tls.crt")));

    try (Jar jar = new Jar(folder, Jar.QUICK_START, arguments.toArray(String[]::new))) {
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
          .contains(commit, "fleetgate_policy_set_git_up{set=\"git\"} 1")
          .doesNotContain("cluster=\"lab\"");

      // The spoke is the cluster that the chart is installed in.
      Ran printed =
          Ran.command(
                  "register",
                  folder.resolve("etc/fleetgate/config/fleetgate.yaml"),
                  "--cluster",
                  "spoke")
              .expect(0);
      assertThat(printed.out()).contains("kube-system, served]");
      assertThat(printed.err()).doesNotContain("not known");

      List<Queries.Query> queries = Queries.all();
      assertThat(queries).hasSizeGreaterThan(40);
      await()
          .atMost(Jar.TIMEOUT)
          .untilAsserted(
              () ->
                  assertThat(Queries.missingFrom(gateway.admin("/metrics").body(), queries))
                      .containsExactlyInAnyOrderElementsOf(WITHOUT_SERIES));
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

  /** Lays out the files of the namespace's one Job, and gives its arguments. */
  private String[] job(String namespace) throws IOException {
    JsonNode jobs = api.get("/apis/batch/v1/namespaces/" + namespace + "/jobs").json();
    assertThat(jobs.path("items")).hasSize(1);
    return new PodFiles(api, namespace, new Workspace(folder.resolve("job")))
        .mount(jobs.at("/items/0/spec/template/spec"))
        .toArray(String[]::new);
  }

  private void runJob(String namespace) throws IOException {
    Ran.arguments(job(namespace)).expect(0);
  }

  private static List<JsonNode> secrets(String namespace) {
    List<JsonNode> data =
        api.get("/api/v1/namespaces/" + namespace + "/secrets?labelSelector=app.kubernetes.io/name")
            .json()
            .findValues("data");
    assertThat(data).hasSize(3);
    return data;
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

  /** The Pod that the workload's controller would make. */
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
