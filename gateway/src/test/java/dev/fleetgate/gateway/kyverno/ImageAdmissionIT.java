package dev.fleetgate.gateway.kyverno;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import dev.fleetgate.registry.testbed.User;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Image policies on a real API server, with the role and the webhooks of {@code register}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ImageAdmissionIT {
  private static final String CLASSIC = "images-classic";
  private static final String CEL = "images-cel";
  private static final List<String> NAMESPACES = List.of(CLASSIC, CEL);
  private static final String POLICY_IN_CEL =
      """
      ---
      apiVersion: policies.kyverno.io/v1
      kind: NamespacedImageValidatingPolicy
      metadata: {name: signed, namespace: images-cel}
      spec:
        matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]}
        matchImageReferences: [{glob: '%s/*'}]
        attestors: [{name: own, cosign: {key: {data: %s}, ctlog: {insecureIgnoreTlog: true}}}]
        validations:
          - {expression: 'images.containers.all(i, verifyImageSignatures(i, [attestors.own]) > 0)', message: no signatures found}
      """;

  private final LiveCluster cluster = LiveCluster.named("one");
  private final ControlPlane api = cluster.api();
  private final SignedImages images = new SignedImages();
  private final String signed = images.registry.resolve("app", "signed");
  private final String unsigned = images.registry.resolve("app", "unsigned");
  private Workspace workspace;
  private Gateway gateway;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException, CannotRunException {
    workspace = new Workspace(folder);
    String key = Json.text(new StringValue(images.signer.publicKeyPem()));
    workspace.write(
        "policies/images.yaml",
        images.verifying(
                CLASSIC,
                "attestors: [{entries: [{keys: {secret: {name: key, namespace: %s}, rekor: {ignoreTlog: true}}}]}]"
                    .formatted(CLASSIC))
            + POLICY_IN_CEL.formatted(images.registry.host(), key));
    Path kubeconfig = folder.resolve("one.kubeconfig");
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      workspace.write(
          "fleetgate.yaml",
          """
          version: 1
          stateDir: kept
          admission: {port: %d}
          admin: {port: 0}
          decisions: {record: all}
          policySets: [{name: all, path: policies}]
          clusters: [%s]
          """
              .formatted(
                  free.getLocalPort(),
                  cluster.configured(
                      workspace, kubeconfig, "register: true, webhook: {timeoutSeconds: 10}")));
    }
    for (String namespace : NAMESPACES) {
      cluster.namespace(namespace, false);
      api.post(pods(namespace), SignedImages.pod(namespace, "older", images.tagged("unsigned")))
          .orFail();
    }
    api.post(secrets(), "metadata: {name: key}\nstringData: {cosign.pub: %s}".formatted(key))
        .orFail();
    register("--rbac", "--with-audit", "--apply");
    String answer =
        api.post("/api/v1/namespaces/kube-system/serviceaccounts/fleetgate/token", "{}")
            .orFail()
            .body();
    Files.copy(
        new User(api, "fleetgate", Json.parse(answer).at("status").at("token").text()).kubeconfig(),
        kubeconfig);
    gateway = Gateway.start(workspace.config());
    for (String namespace : NAMESPACES) {
      soon(() -> tried(namespace, images.at(unsigned)), "no signatures found");
      soon(() -> tried(namespace, images.tagged("signed")), "allowed");
    }
  }

  @AfterAll
  void stop() {
    if (gateway != null) {
      gateway.close();
    }
    images.close();
    register("--remove", "--force");
    soon(() -> tried(CEL, images.tagged("signed")), "allowed");
    NAMESPACES.forEach(namespace -> api.delete(pods(namespace)));
    api.delete(secrets() + "/key");
  }

  private void register(Object... arguments) {
    Stream<Object> target = Stream.of("--cluster", "one", "--kubeconfig", api.admin().kubeconfig());
    Ran.command(
            "register", workspace.config(), Stream.concat(target, Stream.of(arguments)).toArray())
        .expect(0);
  }

  private static void soon(Supplier<String> outcome, String expected) {
    await().atMost(Jar.TIMEOUT).untilAsserted(() -> assertThat(outcome.get()).contains(expected));
  }

  private static String pods(String namespace) {
    return "/api/v1/namespaces/" + namespace + "/pods";
  }

  private static String secrets() {
    return "/api/v1/namespaces/" + CLASSIC + "/secrets";
  }

  private String tried(String namespace, String image) {
    return LiveCluster.outcome(
        api.post(pods(namespace) + "?dryRun=All", SignedImages.pod(namespace, "tried", image)));
  }

  private String storedImage(String namespace, String name, String list) {
    Value pod = Json.parse(api.get(pods(namespace) + "/" + name).orFail().body());
    return pod.at("spec").at(list).items().get(0).at("image").text();
  }

  @Test
  @Order(1)
  void theStoredPodHasTheVerifiedDigest() {
    for (String namespace : NAMESPACES) {
      api.post(pods(namespace), SignedImages.pod(namespace, "web", images.tagged("signed")))
          .orFail();
      assertThat(storedImage(namespace, "web", "containers"))
          .isEqualTo(images.tagged("signed") + "@" + signed);
      assertThat(tried(namespace, images.tagged("unsigned")))
          .startsWith("400")
          .contains("no signatures found");
    }
  }

  @Test
  @Order(2)
  void anOlderPodCanBeUpdatedAndDebuggedWithSignedImagesOnly() {
    String debug =
        "{\"spec\": {\"ephemeralContainers\": [{\"name\": \"debug\", \"image\": \"%s\"}]}}";
    for (String namespace : NAMESPACES) {
      String older = pods(namespace) + "/older";
      api.mergePatch(older, "{\"metadata\": {\"labels\": {\"seen\": \"yes\"}}}").orFail();
      Response refused =
          api.mergePatch(older + "/ephemeralcontainers", debug.formatted(images.at(unsigned)));
      assertThat(LiveCluster.outcome(refused)).contains("no signatures found");
      api.mergePatch(older + "/ephemeralcontainers", debug.formatted(images.tagged("signed")))
          .orFail();
      assertThat(storedImage(namespace, "older", "ephemeralContainers")).endsWith("@" + signed);
      assertThat(storedImage(namespace, "older", "containers"))
          .isEqualTo(images.tagged("unsigned"));
    }
  }

  @Test
  @Order(3)
  void aMovedTagAdmitsNoOtherDigest() {
    for (String namespace : NAMESPACES) {
      images.registry.tag("app", namespace, signed);
      assertThat(tried(namespace, images.tagged(namespace))).isEqualTo("allowed");
      images.registry.tag("app", namespace, unsigned);
      Response moved =
          api.post(
              pods(namespace) + "?dryRun=All",
              SignedImages.pod(namespace, "moved", images.tagged(namespace)));
      assertThat(moved.body()).contains(moved.succeeded() ? "@" + signed : "no signatures found");
    }
  }

  @Test
  @Order(4)
  void anAuditFindsTheOlderPods() {
    assertThat(Ran.command("audit", workspace.config()).expect(1).out())
        .contains(CLASSIC + "/r", "NamespacedImageValidatingPolicy/images-cel/signed", "older")
        .doesNotContain("/web");
  }

  /** The API server would answer 500 if the gateway missed the webhook's deadline. */
  @Test
  @Order(5)
  void withTheRegistryStoppedOnlyVerifiedDigestsAreAdmitted() {
    String unseen = images.push("unseen", images.signer);
    images.close();
    for (String namespace : NAMESPACES) {
      assertThat(tried(namespace, images.at(signed))).isEqualTo("allowed");
      assertThat(tried(namespace, images.tagged("signed") + "@" + signed)).isEqualTo("allowed");
      assertThat(tried(namespace, images.at(unseen))).startsWith("503").contains("is unavailable");
      assertThat(tried(namespace, images.tagged("unseen"))).startsWith("503");
    }
  }

  @Test
  @Order(6)
  void theDecisionsAreReplayedWithoutTheRegistry() throws IOException {
    gateway.close();
    gateway = null;
    assertThat(Records.everything(workspace))
        .contains("imageVerification")
        .doesNotContain("BEGIN PUBLIC KEY");
    assertThat(Ran.command("replay", workspace.config()).out())
        .contains("0 newly denied, 0 newly allowed, 0 mutated differently, 0 undetermined");
  }
}
