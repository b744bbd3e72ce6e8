package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Rule;
import dev.fleetgate.registry.testbed.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * Takes snapshots of a real API server, and compares review's verdicts on them with the live ones.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SnapshotIT {
  private static final String SHOP = "/api/v1/namespaces/snap-shop";
  private static final String CRD =
      "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/herons.snap.example.com";
  private static final String SECRET = "aHVudGVyMi1odW50ZXIy";
  private static final String POLICIES =
      Workspace.TIER_POLICY
          + Workspace.onCreate(
              "limits",
              "pods",
              "validations: [{expression: 'object.spec.containers[0].?resources.?limits.hasValue()', message: no limits}]",
              "")
          + Workspace.onCreate(
                  "fixed",
                  "secrets, serviceaccounts",
                  "validations: [{expression: 'object.metadata.labels == oldObject.metadata.labels', message: relabelled}]",
                  "")
              .replace("CREATE", "UPDATE")
          + Workspace.onCreate(
                  "small",
                  "herons",
                  "validations: [{expression: 'object.spec.size < 3', message: too large}]",
                  "")
              .replace("[\"\"]", "[snap.example.com]")
          + Workspace.onCreate(
              "key",
              "podtemplates",
              "paramKind: {apiVersion: v1, kind: Secret}\n  validations: [{expression: \"params.data.key != ''\"}]",
              "paramRef: {name: key, namespace: snap-shop, parameterNotFoundAction: Deny}");
  private static final String MANIFESTS =
      String.join(
          "\n---\n",
          pod("gold", "snap-shop"),
          pod("tin", "snap-shop"),
          pod("gold", "snap-bare"),
          "{apiVersion: v1, kind: ServiceAccount, metadata: {name: old, labels: {a: changed}}}",
          "{apiVersion: v1, kind: ServiceAccount, metadata: {name: new, labels: {a: changed}}}",
          "{apiVersion: v1, kind: Secret, metadata: {name: key, labels: {a: changed}}, data: {key: YQ==}}",
          "{apiVersion: snap.example.com/v1, kind: Heron, metadata: {name: grey}, spec: {}}");

  private final ControlPlane api = ControlPlane.shared("mutation");
  private Workspace workspace;
  private Path config;
  private Path snapshot;

  private static String pod(String tier, String namespace) {
    return "{apiVersion: v1, kind: Pod, metadata: {name: %1$s, namespace: %2$s, labels: {tier: %1$s}}, spec: {containers: [{name: a, image: a}]}}"
        .formatted(tier, namespace);
  }

  private void store(String path, String kind, String rest) {
    api.apply(path, "{apiVersion: v1, kind: %s, %s}".formatted(kind, rest)).orFail();
  }

  @BeforeAll
  void fillClusterAndTakeSnapshot(@TempDir Path folder) {
    store(SHOP, "Namespace", "metadata: {name: snap-shop, labels: {guarded: 'true'}}");
    store("/api/v1/namespaces/snap-bare", "Namespace", "metadata: {name: snap-bare}");
    store(SHOP + "/configmaps/tier", "ConfigMap", "metadata: {name: tier}, data: {tier: gold}");
    store(
        SHOP + "/configmaps/unread",
        "ConfigMap",
        "metadata: {name: unread}, data: {tier: nobody-reads-this}");
    store(SHOP + "/serviceaccounts/default", "ServiceAccount", "metadata: {name: default}");
    store(
        SHOP + "/serviceaccounts/old",
        "ServiceAccount",
        "metadata: {name: old, labels: {a: first}}");
    store(
        SHOP + "/limitranges/all",
        "LimitRange",
        "metadata: {name: all}, spec: {limits: [{type: Container, default: {cpu: 100m}}]}");
    store(
        SHOP + "/secrets/key",
        "Secret",
        "metadata: {name: key, labels: {a: first}, annotations: {kubectl.kubernetes.io/last-applied-configuration: %1$s}}, data: {key: %1$s}"
            .formatted(SECRET));
    api.post(
            SHOP + "/pods",
            "{\"metadata\": {\"generateName\": \"web-\"}, \"spec\": {\"containers\": [{\"name\": \"a\", \"image\": \"generated\"}]}}")
        .orFail();
    api.apply(
            CRD,
            """
            {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: herons.snap.example.com},
             spec: {group: snap.example.com, scope: Namespaced, names: {kind: Heron, plural: herons},
              versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema:
               {type: object, properties: {spec: {type: object, properties: {size: {type: integer, default: 5}}}}}}}]}}
            """)
        .orFail();
    await()
        .atMost(Jar.TIMEOUT)
        .until(
            () ->
                api.get("/apis").body().contains("snap.example.com")
                    && api.get("/apis/snap.example.com/v1").succeeded());
    workspace = new Workspace(folder);
    workspace.write("policies/all.yaml", POLICIES);
    config =
        workspace.configure(
            "{name: one, kubeconfig: %s, auth: none}".formatted(api.admin().kubeconfig()));
    Ran.command("snapshot", config, "--all", "--out-dir", folder.resolve("taken")).expect(0);
    snapshot = folder.resolve("taken/one.json");
  }

  /** With these policies, and no credentials. */
  private Path offline(String policies, Path state) {
    Workspace pipeline = new Workspace(workspace.folder().resolve("pipeline"));
    pipeline.write("policies/all.yaml", policies);
    return pipeline.configure("{name: one, snapshot: %s, auth: none}".formatted(state));
  }

  private Ran review(Path with, String manifests) {
    return Ran.command(
        "review",
        with,
        "--cluster",
        "one",
        "-n",
        "snap-shop",
        "-o",
        "json",
        workspace.write("input.yaml", manifests));
  }

  @Test
  void givesTheVerdictsOfTheLiveCluster() {
    Value live = Json.parse(review(config, MANIFESTS).expect(1).out());
    assertThat(
            live.at("reviews").items().stream()
                .map(review -> review.at("message").text().replaceFirst(".*: ", "")))
        .containsExactly(
            "", "the tier must be gold", "no limits", "relabelled", "", "relabelled", "too large");
    assertThat(Json.parse(review(offline(POLICIES, snapshot), MANIFESTS).expect(1).out()))
        .isEqualTo(live);
  }

  @Test
  void holdsNoSecretValueAndNothingThatNobodyReads() throws IOException {
    assertThat(Files.readString(snapshot))
        .contains("last-applied-configuration", "\"namePrefix\": \"web-\"")
        .doesNotContain(SECRET, "hunter2", "nobody-reads-this", "\"generated\"");
  }

  @Test
  void isTheSameWhileTheClusterIs() {
    Path again = workspace.folder().resolve("again.json");
    Ran.command("snapshot", config, "--cluster", "one", "--out", again).expect(0);
    assertThat(again)
        .hasContent(Ran.command("snapshot", config, "--cluster", "one").expect(0).out());
  }

  @Test
  void cannotTellWhatItDidNotCapture() {
    String template =
        "{apiVersion: v1, kind: PodTemplate, metadata: {name: a}, template: {spec: {containers: [{name: a, image: a}]}}}";
    review(config, template).expect(0);
    assertThat(review(offline(POLICIES, snapshot), template).expect(2).out())
        .contains("a Secret's values");

    for (String paramRef : List.of("name: unread", "selector: {}")) {
      String later =
          Workspace.TIER_POLICY.replace(
              "name: tier, parameterNotFoundAction: Deny",
              paramRef + ", parameterNotFoundAction: Allow");
      assertThat(review(offline(later, snapshot), pod("gold", "snap-shop")).expect(2).out())
          .contains("did not capture these objects of v1 ConfigMap");
    }
    assertThat(Ran.command("audit", offline(POLICIES, snapshot)).expect(2).out())
        .contains("did not capture these objects of v1 Pod");
  }

  @Test
  void aHandWrittenFileBesideItSuppliesASecret() throws IOException {
    workspace.write("mixed/one.json", Files.readString(snapshot));
    Path secret =
        workspace.write(
            "mixed/key.yaml",
            "{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: snap-shop}, stringData: {key: a}}");
    review(
            offline(POLICIES, secret.getParent()),
            "{apiVersion: v1, kind: PodTemplate, metadata: {name: a}, template: {spec: {containers: [{name: a, image: a}]}}}")
        .expect(0);
  }

  @Test
  void refusesAFileThatIsCutShortOrTooNew() throws IOException {
    String whole = Files.readString(snapshot);
    Map.of(
            whole.substring(0, whole.indexOf("\"captured\"")),
            "cut short",
            whole.replaceFirst("\"version\": 1", "\"version\": 2"),
            "newer Fleetgate")
        .forEach(
            (text, cause) ->
                assertThat(
                        review(offline(POLICIES, workspace.write("bad.json", text)), MANIFESTS)
                            .expect(2)
                            .err())
                    .contains(cause));
  }

  @Test
  void keepsTheEarlierFileUnlessAllThatPoliciesReadCanBeRead() throws IOException {
    Path file = workspace.write("kept/one.json", "earlier");
    Rule namespaces = Rule.allow("", "namespaces", "get", "list");
    Function<User, Ran> take =
        user ->
            Ran.command(
                "snapshot",
                config,
                "--cluster",
                "one",
                "--kubeconfig",
                user.kubeconfig(),
                "--out",
                file);
    assertThat(take.apply(api.user("snap-few", namespaces)).expect(2).err())
        .contains("cannot read configmaps");
    assertThat(file).hasContent("earlier");
    assertThat(file.getParent()).isDirectoryNotContaining("glob:**.draft");

    User least =
        api.user(
            "snap-least",
            namespaces,
            Rule.allow("", "configmaps", "list"),
            Rule.allow("", "secrets", "get"));
    assertThat(take.apply(least).expect(0).err()).contains("may not list", "limitranges");
  }
}
