package dev.fleetgate.gateway.imagepolicy;

import static dev.fleetgate.gateway.imagepolicy.ImagePolicyFleet.NAMESPACE;
import static dev.fleetgate.gateway.imagepolicy.ImagePolicyFleet.RELEASE;
import static dev.fleetgate.gateway.imagepolicy.ImagePolicyFleet.REVIEW;
import static dev.fleetgate.gateway.imagepolicy.ImagePolicyFleet.SIGSTORE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.gateway.testing.sigstore.TestSignature;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.gateway.testing.sigstore.TestSigner.Format;
import dev.fleetgate.gateway.testing.sigstore.TestSigstore;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** One gateway and one registry. Each policy is for the repositories under its own name. */
class ClusterImagePolicyTest {
  private static final String ISSUER = "https://issuer.example.com";
  private static final String SCAN = "https://cosign.sigstore.dev/attestation/vuln/v1";

  @TempDir private static Path folder;
  private static ImagePolicyFleet fleet;
  private static Workspace workspace;
  private static TestRegistry registry;

  @BeforeAll
  static void start() throws Exception {
    workspace = new Workspace(folder);
    fleet = new ImagePolicyFleet(workspace);
    registry = fleet.registry;
  }

  @AfterAll
  static void stop() {
    fleet.close();
  }

  /** A new image with the tag v1, by its digest. */
  private static String push(String repository) {
    return registry.host() + "/" + repository + "@" + registry.push(repository, "v1");
  }

  private static String digestOf(String image) {
    return image.substring(image.indexOf('@') + 1);
  }

  private static String tagOf(String image) {
    return image.substring(0, image.indexOf('@')) + ":v1";
  }

  private static String signed(String repository, TestSigner signer, Format format) {
    String image = push(repository);
    signer.sign(format, digestOf(image)).attachTo(image);
    return image;
  }

  private static String podSpec(String image) {
    return "{\"containers\": [{\"name\": \"main\", \"image\": \"" + image + "\"}]}";
  }

  private static MapValue pod(String spec) {
    return Reviews.request("shop", "")
        .with(
            "object",
            Json.parse(
                "{\"kind\": \"Pod\", \"metadata\": {\"name\": \"web\"}, \"spec\": " + spec + "}"));
  }

  private static MapValue workload(String kind, String metadata, String image) {
    return Reviews.request("shop", "")
        .with("kind", new ObjectType("apps/v1", kind).toValue())
        .with(
            "resource",
            new ApiResource("apps", "v1", kind.toLowerCase(Locale.ROOT) + "s").toValue())
        .with(
            "object",
            Json.parse(
                "{\"metadata\": %s, \"spec\": {\"template\": {\"spec\": %s}}}"
                    .formatted(metadata, podSpec(image))));
  }

  private static String verdict(MapValue request) {
    return Endpoint.verdict(fleet.endpoint.validate("one", request));
  }

  private static String verdict(String image) {
    return verdict(pod(podSpec(image)));
  }

  /** Each path of the patch with its value. */
  private static List<String> patch(MapValue request) {
    Value response =
        Endpoint.responseOf(
            fleet.endpoint.post("/clusters/one/mutate?timeout=10s", Reviews.review(request)));
    assertThat(Endpoint.verdict(response)).isEqualTo("allowed");
    return response.at("patch").isNull()
        ? List.of()
        : Json.parse(Base64.getDecoder().decode(response.at("patch").text())).items().stream()
            .map(operation -> operation.at("path").text() + " " + operation.at("value").text())
            .toList();
  }

  @Test
  void aKeyAdmitsOnlyWhatItSignedInTheAuthoritysFormat() {
    assertThat(verdict(signed("key/good", RELEASE, Format.LEGACY))).isEqualTo("allowed");
    assertThat(verdict(signed("bundle/good", RELEASE, Format.BUNDLE))).isEqualTo("allowed");
    assertThat(verdict(signed("secret/good", RELEASE, Format.LEGACY))).isEqualTo("allowed");

    String unsigned = push("key/unsigned");
    assertThat(verdict(unsigned))
        .startsWith(
            "403 failed policy: key: spec.containers[0].image: "
                + unsigned
                + " signature validation failed for authority authority-0");
    assertThat(verdict(signed("key/other", REVIEW, Format.LEGACY))).startsWith("403");
    assertThat(verdict(signed("secret/other", REVIEW, Format.LEGACY))).startsWith("403");
    assertThat(verdict(signed("key/bundled", RELEASE, Format.BUNDLE)))
        .endsWith("(signatureFormat is legacy)");
    assertThat(verdict(signed("bundle/legacy", RELEASE, Format.LEGACY)))
        .endsWith("(signatureFormat is bundle)");
  }

  @Test
  void everyTagOfAPodIsPinnedAndATagThatIsLeftIsRefused() {
    String image = signed("key/tagged", RELEASE, Format.LEGACY);
    String pinned = tagOf(image) + "@" + digestOf(image);
    String spec =
        """
        {"initContainers": [{"name": "a", "image": "%1$s"}], "containers": [{"name": "b", "image": "%1$s"}],
         "ephemeralContainers": [{"name": "c", "image": "%1$s"}], "volumes": [{"name": "d", "image": {"reference": "%1$s"}}]}
        """;
    assertThat(patch(pod(spec.formatted(tagOf(image)))))
        .containsExactlyInAnyOrder(
            "/spec/initContainers/0/image " + pinned,
            "/spec/containers/0/image " + pinned,
            "/spec/ephemeralContainers/0/image " + pinned,
            "/spec/volumes/0/image/reference " + pinned);
    assertThat(patch(pod(spec.formatted(pinned)))).isEmpty();
    assertThat(verdict(pod(spec.formatted(pinned)))).isEqualTo("allowed");
    assertThat(verdict(pod(spec.formatted(tagOf(image)))).lines())
        .hasSize(4)
        .allMatch(line -> line.endsWith("must be an image digest"));
    assertThat(verdict(registry.host() + "/key/tagged:none"))
        .endsWith("has a tag that the registry does not know");
  }

  @Test
  void aTemplateThatIsNotPinnedIsJudgedByWhatItsTagPointsToNow() {
    String tag = tagOf(signed("pods/app", RELEASE, Format.LEGACY));
    MapValue deployment = workload("Deployment", "{}", tag);
    assertThat(patch(deployment)).isEmpty();
    assertThat(patch(pod(podSpec(tag)))).hasSize(1);
    assertThat(verdict(deployment)).isEqualTo("allowed");

    push("pods/app");
    assertThat(verdict(deployment))
        .startsWith("403 failed policy: pods: spec.template.spec.containers[0].image");
  }

  @Test
  void aDeploymentIsPinnedButNotItsReplicaSet() {
    String tag = tagOf(signed("key/deployed", RELEASE, Format.LEGACY));
    MapValue owned = workload("ReplicaSet", "{\"ownerReferences\": [{\"controller\": true}]}", tag);
    assertThat(patch(workload("Deployment", "{}", tag))).hasSize(1);
    assertThat(patch(owned)).isEmpty();
    assertThat(verdict(owned)).isEqualTo("allowed");
  }

  @Test
  void aFailingRegistryGivesNoVerdictUnlessAnotherAuthorityDoes() {
    assertThat(verdict(fleet.failing.host() + "/app@sha256:" + "1".repeat(64))).startsWith("503");
    assertThat(verdict(signed("either/good", RELEASE, Format.LEGACY))).isEqualTo("allowed");
    assertThat(verdict(push("either/unsigned"))).startsWith("503");
  }

  @Test
  void signaturesMayLieInAnotherRepository() {
    String image = push("apart/app");
    RELEASE
        .sign(Format.LEGACY, digestOf(image))
        .attachTo(registry.host() + "/signatures@" + digestOf(image));
    assertThat(verdict(image)).isEqualTo("allowed");
    assertThat(verdict(signed("apart/beside", RELEASE, Format.LEGACY))).startsWith("403");
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void keylessNeedsAnIdentityOfTheTrustRootAndItsLog(Format format) {
    String folder = "keyless/" + EnumNames.of(format);
    Function<String, TestSigner> signer = subject -> TestSigner.keyless(SIGSTORE, subject, ISSUER);
    assertThat(verdict(signed(folder + "-good", signer.apply("ci@example.com"), format)))
        .isEqualTo("allowed");
    assertThat(verdict(signed(folder + "-other", signer.apply("ci@example.org"), format)))
        .startsWith("403");
    assertThat(
            verdict(
                signed(
                    folder + "-unlogged", signer.apply("ci@example.com").loggingTo(null), format)))
        .startsWith("403");
    TestSigner foreign = TestSigner.keyless(new TestSigstore(), "ci@example.com", ISSUER);
    assertThat(verdict(signed(folder + "-foreign", foreign, format))).startsWith("403");
  }

  @Test
  void aTimestampTakesThePlaceOfTheLog() {
    TestSigner signer = TestSigner.keyless(SIGSTORE, "ci@example.com", ISSUER);
    assertThat(verdict(signed("stamped/logged", signer, Format.LEGACY))).startsWith("403");
    assertThat(
            verdict(
                signed("stamped/good", signer.loggingTo(null).stampedBy(SIGSTORE), Format.LEGACY)))
        .isEqualTo("allowed");
  }

  @Test
  void oneAttestationOfTheTypeMustComply() {
    BiFunction<String, List<Integer>, String> scanned =
        (repository, results) -> {
          String image = signed(repository, RELEASE, Format.LEGACY);
          results.forEach(
              count ->
                  RELEASE
                      .attest(Format.LEGACY, digestOf(image), SCAN, "{\"critical\": " + count + "}")
                      .attachTo(image));
          return image;
        };
    assertThat(verdict(scanned.apply("scanned/good", List.of(2, 0)))).isEqualTo("allowed");
    assertThat(verdict(scanned.apply("scanned/bad", List.of(2))))
        .endsWith("attestation scan of authority release: policy is not compliant");
    assertThat(verdict(scanned.apply("scanned/never", List.of())))
        .contains("no matching attestations with type vuln");
  }

  @Test
  void thePolicysOwnRegoSeesEveryAuthorityAndEachPlatformsConfiguration() {
    String child = registry.push("both/app", "child", "{\"User\": \"app\"}");
    String index = registry.pushIndex("both/app", "v1", Map.of("linux/amd64", child));
    String image = registry.host() + "/both/app@" + index;
    String root = signed("both/root", RELEASE, Format.LEGACY);
    RELEASE.sign(Format.LEGACY, index).attachTo(image);
    REVIEW.sign(Format.LEGACY, index).attachTo(image);
    REVIEW.sign(Format.LEGACY, digestOf(root)).attachTo(root);

    assertThat(verdict(image)).isEqualTo("allowed");
    assertThat(verdict(root)).endsWith("policy is not compliant: it runs as root");
    assertThat(verdict(signed("both/unreviewed", RELEASE, Format.LEGACY)))
        .contains("signature validation failed for authority review", "policy is not compliant");
  }

  @Test
  void thePolicysOwnRegoSeesEachSignatureOnce() {
    Function<String, TestSigner> signer = subject -> TestSigner.keyless(SIGSTORE, subject, ISSUER);
    String good = signed("twice/good", signer.apply("a@example.com"), Format.LEGACY);
    signer.apply("b@example.com").sign(Format.LEGACY, digestOf(good)).attachTo(good);
    assertThat(verdict(good)).isEqualTo("allowed");

    String copied = signed("twice/copied", signer.apply("b@example.org"), Format.LEGACY);
    TestSignature only = signer.apply("a@example.com").sign(Format.LEGACY, digestOf(copied));
    only.attachTo(copied);
    only.attachTo(copied);
    assertThat(verdict(copied)).endsWith("policy is not compliant");
  }

  @Test
  void aRemoteTrustRootTakesThePlaceOfTheGateways() {
    TestSigner ofRemote = TestSigner.keyless(ImagePolicyFleet.REMOTE, "ci@example.com", ISSUER);
    TestSigner ofGateway = TestSigner.keyless(SIGSTORE, "ci@example.com", ISSUER);
    assertThat(verdict(signed("remote/good", ofRemote, Format.LEGACY))).isEqualTo("allowed");
    assertThat(verdict(signed("remote/other", ofGateway, Format.LEGACY)))
        .endsWith("its certificate is not from a trusted authority");
  }

  @ParameterizedTest
  @CsvSource({
    "named, , , allowed",
    "workload, login, , allowed",
    "workload, missing, puller, allowed",
    "workload, , , 503",
    "gateway, login, puller, 503"
  })
  void aSecretLogsInIfThePolicyOrItsSetAsksForIt(
      String policy, @Nullable String secret, @Nullable String account, String expected) {
    MapValue.Builder spec =
        MapValue.builder().putAll((MapValue) Json.parse(podSpec(fleet.lockedImage(policy))));
    if (secret != null) {
      spec.put("imagePullSecrets", Json.parse("[{\"name\": \"" + secret + "\"}]"));
    }
    if (account != null) {
      spec.put("serviceAccountName", account);
    }
    assertThat(verdict(pod(Json.text(spec.build())))).startsWith(expected);
  }

  @Test
  void anAuditVerifiesWhatAStoredTagPointsTo() {
    String pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: shop}, spec: %s}\n---\n";
    workspace.write(
        "stored.yaml",
        pod.formatted("good", podSpec(tagOf(signed("key/stored", RELEASE, Format.LEGACY))))
            + pod.formatted("bad", podSpec(tagOf(push("key/stored-unsigned"))))
            + NAMESPACE);
    Path config =
        workspace.write(
            "audit.yaml",
            """
            version: 1
            sigstore: {trustedRoot: trusted_root.json}
            policySets: [{name: images, path: policies.yaml}]
            clusters: [{name: one, snapshot: stored.yaml, auth: none}]
            """);
    assertThat(Ran.command("audit", config).expect(1).out())
        .contains("key/stored-unsigned:v1 signature validation failed")
        .doesNotContain("key/stored:v1");
  }

  @Test
  void aSuiteStatesWhoSigned() {
    String image = registry.host() + "/key/stated:v1";
    String facts =
        NAMESPACE
            + "---\n{apiVersion: fleetgate.dev/v1alpha1, kind: ImageFacts, metadata: {name: a}, spec: {image: '%s', digest: 'sha256:%s', signatures: [{key: %s}]}}";
    Map.of("release.yaml", RELEASE, "review.yaml", REVIEW)
        .forEach(
            (file, signer) ->
                workspace.write(
                    file,
                    facts.formatted(
                        image, "1".repeat(64), Json.text(new StringValue(signer.publicKeyPem())))));
    workspace.write(
        "pod.yaml",
        "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}, spec: "
            + podSpec(image)
            + "}");
    Path suite =
        workspace.write(
            "suite.yaml",
            """
            apiVersion: test.gatekeeper.sh/v1alpha1
            kind: Suite
            tests:
              - name: images
                template: policies.yaml
                cases:
                  - {name: signed, object: pod.yaml, inventory: [release.yaml], assertions: [{violations: 0}]}
                  - {name: other, object: pod.yaml, inventory: [review.yaml], assertions: [{violations: 1}]}
            """);
    Ran.arguments("test", suite.toString()).expect(0);
  }

  @Test
  void aPolicyThatWarnsPinsNothing() {
    MapValue request = pod(podSpec(tagOf(push("warned/app"))));
    Value response = fleet.endpoint.validate("one", request);
    assertThat(patch(request)).isEmpty();
    assertThat(Endpoint.verdict(response)).isEqualTo("allowed");
    assertThat(response.at("warnings").items())
        .singleElement()
        .matches(warning -> warning.text().startsWith("failed policy: warned"));
  }
}
