package dev.fleetgate.gateway.fleet.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.registry.testbed.Binaries;
import dev.fleetgate.registry.testbed.Proxy;
import dev.fleetgate.registry.testbed.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clusters, their credentials and their policies come and go under a running gateway. */
class FleetChangesIT {
  private static final String SECRETS = "/api/v1/namespaces/hub/secrets/";
  private static final String KEY = "0123456789abcdef0123456789abcdef";

  @TempDir private Path folder;
  private Workspace workspace;
  private final LiveCluster hub = LiveCluster.named("one");
  private final LiveCluster member = LiveCluster.named("two");

  @BeforeEach
  void writePolicies() {
    workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    member.guardedNamespace("found", "gold");
  }

  private static ConditionFactory soon() {
    return await().atMost(Jar.TIMEOUT);
  }

  private void secret(String name, String labels, Map<String, String> data) {
    MapValue.Builder values = MapValue.builder();
    data.forEach(values::put);
    hub.api()
        .apply(
            SECRETS + name,
            "{apiVersion: v1, kind: Secret, metadata: {name: %s, labels: {%s}}, stringData: %s}"
                .formatted(name, labels, Json.text(values.build())))
        .orFail();
  }

  private static String[] tokenOf(String cluster) {
    return new String[] {
      "Authorization",
      "Bearer " + Hashing.hmacSha256(KEY.getBytes(UTF_8)).hashString(cluster, UTF_8)
    };
  }

  private static int status(Endpoint gateway, String cluster, String caller) {
    return gateway
        .post(
            "/clusters/" + cluster + "/validate",
            Reviews.review(Reviews.request("found", "gold")),
            tokenOf(caller))
        .statusCode();
  }

  private void configureHub(Path kubeconfig) {
    workspace.write("key", KEY);
    workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0}
        policySets: [{name: all, path: policies, clusterSelector: {matchLabels: {env: prod}}}]
        clusterSources:
          - {clusterApi: {kubeconfig: %1$s, namespace: hub}, auth: {tokenKeyFile: key}, waitAtStart: true}
          - {argoCd: {kubeconfig: %1$s, namespace: hub}, auth: {tokenKeyFile: key}}
        """
            .formatted(kubeconfig));
  }

  @Test
  void aHubsSecretsBecomeClustersAndLeaveNothingBehind() throws IOException {
    hub.namespace("hub", false);
    configureHub(
        hub.api().user("hub-reader", Rule.allow("", "secrets", "list", "watch")).kubeconfig());
    String labels = "cluster.x-k8s.io/cluster-name: capi, env: prod";
    try (Jar jar = Jar.serve(workspace);
        Proxy proxy = new Proxy(member.api())) {
      Endpoint gateway = jar.endpoint(workspace);
      secret("capi-ca", labels, Map.of("tls.key", "not for the gateway"));
      secret(
          "capi-kubeconfig",
          labels,
          Map.of("value", Files.readString(member.api().user("nobody").kubeconfig(proxy))));
      soon().until(() -> status(gateway, "capi", "capi") == 200);
      assertThat(gateway.verdict("capi", "found", "tin", tokenOf("capi"))).startsWith("503 ");

      secret(
          "capi-kubeconfig",
          labels,
          Map.of("value", Files.readString(member.api().admin().kubeconfig(proxy))));
      soon()
          .until(
              () ->
                  gateway
                      .verdict("capi", "found", "tin", tokenOf("capi"))
                      .endsWith("the tier must be gold"));

      String config =
          "{\"bearerToken\": \"%s\", \"tlsClientConfig\": {\"caData\": \"%s\"}}"
              .formatted(
                  member.api().admin().token(),
                  Base64.getEncoder()
                      .encodeToString(Files.readAllBytes(member.api().certificateAuthority())));
      secret(
          "argo",
          "argocd.argoproj.io/secret-type: cluster",
          Map.of(
              "name", "arn:aws:eks/x", "server", member.api().url().toString(), "config", config));
      soon().until(() -> status(gateway, "argo", "argo") == 200);
      assertThat(gateway.verdict("argo", "found", "tin", tokenOf("argo"))).isEqualTo("allowed");
      assertThat(status(gateway, "argo", "capi")).isEqualTo(401);
      Ran audit = Ran.command("audit", workspace.config(), "-o", "json");
      assertThat(audit.status()).as(audit.err()).isLessThan(2);
      assertThat(Json.parse(audit.out()).at("clusters").items()).hasSize(2);

      List.of("capi-ca", "capi-kubeconfig", "argo")
          .forEach(name -> hub.api().delete(SECRETS + name).orFail());
      soon()
          .until(
              () ->
                  status(gateway, "capi", "capi") == 404 && status(gateway, "argo", "argo") == 404);
      soon().until(() -> proxy.openConnections() == 0);
      assertThat(gateway.admin("/metrics").body()).doesNotContain("capi", "argo");
      assertThat(folder.resolve("kept/pins")).isEmptyDirectory();
      assertThat(jar.err()).doesNotContain(member.api().admin().token());
    }
  }

  @Test
  void aHubThatCannotBeListedIsNotAnEmptyFleet() throws IOException {
    configureHub(hub.api().user("hub-stranger").kubeconfig());
    assertThat(Ran.command("audit", workspace.config()).expect(2).err())
        .contains(
            "cannot tell which clusters there are",
            "missing permission list on secrets in namespace hub");
    Ran.command("register", workspace.config(), "--all", "--suspend").expect(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2m", "0s"})
  void aKubeconfigOfAnotherClusterIsNotBelievedUntilThePinIsDeleted(String maxStaleness)
      throws IOException {
    hub.guardedNamespace("found", "tin");
    Path kubeconfig =
        workspace.write("kubeconfig", Files.readString(member.api().admin().kubeconfig()));
    workspace.configure(
        "{name: two, auth: none, kubeconfig: kubeconfig, maxStaleness: %s}"
            .formatted(maxStaleness));
    Path pin = folder.resolve("kept/pins/two.json");
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      Endpoint gateway = served.endpoint();
      soon().until(() -> Files.exists(pin));
      Files.writeString(kubeconfig, Files.readString(hub.api().admin().kubeconfig()));
      soon()
          .until(
              () -> {
                String verdict = gateway.verdict("two", "found", "tin");
                assertThat(verdict).isNotEqualTo("allowed");
                return verdict.startsWith("503 ")
                    && verdict.contains("its kubeconfig leads to another cluster");
              });
      assertThat(gateway.metric("fleetgate_cluster_identity_mismatch{cluster=\"two\"}"))
          .isEqualTo(1);
      assertThat(Ran.command("audit", workspace.config()).expect(2).out())
          .contains("delete pins/two.json in stateDir");
      Files.delete(pin);
      soon()
          .until(
              () -> gateway.verdict("two", "found", "tin").equals("allowed") && Files.exists(pin));
    }
  }

  @Test
  void aCommitChangesTheVerdictAndTheRevision() throws Exception {
    workspace.write("shop.yaml", Workspace.shop("gold"));
    Path config = workspace.configure("{name: one, auth: none, snapshot: shop.yaml}");
    Files.writeString(
        config, Files.readString(config).replace("path: policies", "path: git/current/rules"));
    git("init", "--quiet", "repository");
    String first = commit(Workspace.TIER_POLICY);
    try (Jar jar = Jar.serve(workspace)) {
      Endpoint gateway = jar.endpoint(workspace);
      assertThat(gateway.status().at("config").at("revision").text()).isEqualTo(first);
      assertThat(gateway.verdict("one", "shop", "gold")).isEqualTo("allowed");
      String second = commit(Workspace.denyAll("closed"));
      soon().until(() -> gateway.status().at("config").at("revision").text().equals(second));
      assertThat(gateway.verdict("one", "shop", "gold")).endsWith("closed");
      assertThat(gateway.metric("fleetgate_config_info{revision=\"" + second + "\"}")).isEqualTo(1);
    }
  }

  /** As git-sync does: a worktree named for the commit, and a link that is swapped to it. */
  private String commit(String policy) throws IOException, InterruptedException {
    workspace.write("repository/rules/policy.yaml", policy);
    git("-C", "repository", "add", ".");
    git(
        "-C",
        "repository",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "--quiet",
        "--message=change");
    String commit = git("-C", "repository", "rev-parse", "HEAD").strip();
    git(
        "-C",
        "repository",
        "worktree",
        "add",
        "--quiet",
        "--detach",
        folder.resolve("git/.worktrees/" + commit).toString());
    Path link = Files.createSymbolicLink(folder.resolve("git/next"), Path.of(".worktrees", commit));
    Files.move(link, folder.resolve("git/current"), StandardCopyOption.ATOMIC_MOVE);
    return commit;
  }

  private String git(String... arguments) throws IOException, InterruptedException {
    Process git =
        new ProcessBuilder(
                Stream.concat(Stream.of(Binaries.find("git").toString()), Stream.of(arguments))
                    .toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(git.getInputStream().readAllBytes(), UTF_8);
    assertThat(git.waitFor()).as(output).isZero();
    return output;
  }
}
