package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code review} beside a real API server's stored objects and permissions. */
class ReviewIT {
  private static final String NAMESPACE = "review-it";
  private static final String STORED = "/api/v1/namespaces/" + NAMESPACE + "/configmaps/";

  private static ControlPlane api;
  private static Path leastRole;

  private Workspace workspace;

  @BeforeAll
  static void fill() {
    LiveCluster cluster = LiveCluster.named("one");
    api = cluster.api();
    cluster.namespace(NAMESPACE, false);
    api.apply(STORED + "a", port("a", 1)).orFail();
    leastRole =
        api.user("review-it", Rule.allow("", "namespaces", "get", "list", "watch")).kubeconfig();
  }

  @BeforeEach
  void createWorkspace(@TempDir Path folder) {
    workspace = new Workspace(folder);
    workspace.write("policies/all.yaml", ReviewBundleTest.FIXED_PORT);
  }

  private static String port(String name, int port) {
    return ReviewBundleTest.port(name, port).replace("shop", NAMESPACE);
  }

  private Ran review(Path kubeconfig, String input, String... options) {
    Path config = workspace.configure("{name: one, auth: none, kubeconfig: " + kubeconfig + "}");
    Stream<Object> usual = Stream.of("--cluster=one", workspace.write("app.yaml", input));
    return Ran.command("review", config, Stream.concat(usual, Stream.of(options)).toArray());
  }

  @Test
  void aStoredObjectIsUpdatedAndNothingIsWritten() {
    String before = api.get(STORED + "a").body();
    Ran ran = review(api.admin().kubeconfig(), port("a", 2) + "\n---\n" + port("b", 2));
    assertThat(ran.expect(1).out())
        .contains("/a: denied (422) as an update", "the port is fixed", "/b: allowed\n");
    assertThat(api.get(STORED + "a").body()).isEqualTo(before);
    assertThat(api.get(STORED + "b").status()).isEqualTo(404);
  }

  @Test
  void aSnapshotGivesTheLiveClustersVerdicts() {
    String secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: %s, annotations: {a: b}}, stringData: {a: b}}"
            .formatted(NAMESPACE);
    api.apply(STORED.replace("configmaps", "secrets") + "s", secret).orFail();
    workspace.write(
        "policies/all.yaml",
        ReviewBundleTest.FIXED_PORT
            .replace("!has(object.data)", "request.kind.kind != 'ConfigMap'")
            .replace("apiGroups: [\"*\"]", "apiGroups: ['', example.com]")
            .replace("resources: [\"*/*\"]", "resources: [configmaps, secrets, quotae]"));
    String input =
        String.join(
            "\n---\n",
            port("a", 2),
            secret,
            "{apiVersion: example.com/v1, kind: Quota, metadata: {name: q, namespace: %s}}"
                .formatted(NAMESPACE),
            ReviewBundleTest.QUOTA_CRD);
    Path admin = api.admin().kubeconfig();
    String live = review(admin, input).expect(1).out();
    assertThat(live)
        .contains("Secret review-it/s: allowed as an update", "Quota review-it/q: allowed\n");
    Path taken = workspace.folder().resolve("one.json");
    Ran.command("snapshot", workspace.config(), "--cluster=one", "--out", taken).expect(0);
    assertThat(taken).content().as("a policy names ConfigMaps").contains("\"port\": \"1\"");
    assertThat(review(Path.of("missing"), input, "--snapshot=" + taken).expect(1).out())
        .isEqualTo(live);
  }

  @Test
  void anUnreadableObjectIsUndecidedIfAPolicyForbidsAChange() {
    assertThat(review(leastRole, port("a", 2)).expect(2).out())
        .contains("the stored ConfigMap review-it/a", "allow get on configmaps");
    review(leastRole, port("a", 2), "--assume-new").expect(0);
  }

  @Test
  void theGatewaysOwnRoleIsEnoughForAPolicyThatOnlySkipsUnchangedObjects() throws IOException {
    workspace.write(
        "policies/all.yaml",
        Files.readString(
            CheckoutShell.ROOT.resolve("config/policies/pod-security-baseline/policy.yaml")));
    String deployment = ReviewBundleTest.deployment("gold").replace("shop", NAMESPACE);
    Ran ran = review(leastRole, deployment).expect(0);
    assertThat(ran.out()).contains("allowed if it is new");
    assertThat(ran.err()).contains("are judged as new", "LimitRange");
    review(leastRole, deployment.replace("containers:", "hostPID: true, containers:")).expect(1);
  }

  @Test
  void anObjectInANewNamespaceIsNewWhateverTheRoleMayRead() {
    String input = port("a", 2).replace(NAMESPACE, "review-it-new");
    assertThat(review(leastRole, input, "--create-namespace").expect(0).out())
        .contains("review-it-new/a: allowed\n");
  }

  @Test
  void aSnapshotTellsAChangeWithoutHoldingTheValues() throws IOException {
    String deployment =
        ReviewBundleTest.deployment("gold")
            .replace("shop", NAMESPACE)
            .replace("name: main,", "name: main, env: [{name: PASSWORD, value: hunter2}],");
    String recorded =
        "name: web, annotations: {kubectl.kubernetes.io/last-applied-configuration: '%s'},"
            .formatted("{\"spec\": {\"env\": [{\"value\": \"hunter2\"}]}}");
    api.apply(
            "/apis/apps/v1/namespaces/" + NAMESPACE + "/deployments/web",
            deployment.replace("name: web,", recorded))
        .orFail();
    api.apply(STORED + "login", port("login", 7_654_321)).orFail();
    workspace.write(
        "policies/all.yaml",
        ReviewBundleTest.FIXED_PORT
            + "---\n"
            + Workspace.policy(
                "frozen",
                "Deny",
                "validations: [{expression: \"request.kind.kind != 'Deployment'"
                    + " || object.spec.template == oldObject.spec.template\"}]"));
    workspace.write(
        "policies/exemption.yaml",
        "{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: web}, spec: {policies: [frozen],"
            + " namespaces: [other], kinds: [Deployment], names: [web], reason: old}}");
    String same = deployment + "\n---\n" + port("login", 7_654_321);
    review(api.admin().kubeconfig(), same).expect(0);
    Path taken = workspace.folder().resolve("one.json");
    Ran.command("snapshot", workspace.config(), "--cluster=one", "--out", taken).expect(0);

    assertThat(Files.readString(taken)).contains("PASSWORD").doesNotContain("hunter2", "\"7654321");
    review(Path.of("missing"), same, "--snapshot=" + taken).expect(0);
    String changed = same.replace("hunter2", "other").replace("7654321", "1");
    assertThat(review(Path.of("missing"), changed, "--snapshot=" + taken).expect(1).out())
        .contains("/web: denied (422) as an update", "/login: denied (422) as an update");
  }
}
