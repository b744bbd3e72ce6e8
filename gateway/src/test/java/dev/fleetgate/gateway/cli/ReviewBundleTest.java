package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.fleetgate.gateway.cli.review.Requester;
import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code review} makes of an install on one snapshot cluster. */
class ReviewBundleTest {
  private static final String SHOP = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}";

  static final String QUOTA_CRD =
      """
      {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: quotae.example.com},
       spec: {group: example.com, scope: Namespaced, names: {kind: Quota, plural: quotae}, versions: [
         {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}},
         {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}""";

  /** Unlike those of Gatekeeper's library, it does not skip the object under review. */
  private static final String UNIQUE_PORT =
      Constraints.rego(
              "Unique",
              "input.review.operation == \"CREATE\"; other := data.inventory.namespace[_].v1.ConfigMap[name];"
                  + " other.data.port == input.review.object.data.port; msg := concat(\" \", [\"taken by\", name])",
              "match: {kinds: [{apiGroups: [''], kinds: [ConfigMap]}]}")
          + """
          ---
          {apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: config, namespace: gatekeeper-system},
           spec: {sync: {syncOnly: [{group: "", version: v1, kind: ConfigMap}]}}}
          """;

  static final String FIXED_PORT =
      Workspace.policy(
          "fixed",
          "Deny",
          "validations: [{expression: \"oldObject == null || !has(object.data) || object.data.port == oldObject.data.port\","
              + " message: the port is fixed}]");

  private Workspace workspace;

  @BeforeEach
  void createWorkspace(@TempDir Path folder) {
    workspace = new Workspace(folder);
    workspace.configure("{name: one, snapshot: one.yaml, auth: none}");
    given(Workspace.TIER_POLICY, SHOP);
  }

  private void given(String policies, String... stored) {
    workspace.write("policies/all.yaml", policies);
    workspace.write("one.yaml", String.join("\n---\n", stored));
  }

  private Ran review(List<String> documents, String... options) {
    Path input = workspace.write("app.yaml", String.join("\n---\n", documents));
    return Ran.command(
        "review",
        workspace.config(),
        Stream.concat(Stream.of("--cluster=one", input), Stream.of(options)).toArray());
  }

  /** Each result as "Kind name OPERATION verdict". */
  private List<String> verdicts(int status, List<String> documents, String... options) {
    Ran ran = review(documents, ObjectArrays.concat("-o=json", options)).expect(status);
    return Json.parse(ran.out()).at("reviews").items().stream()
        .map(
            review ->
                Stream.of("kind", "name", "operation", "verdict")
                    .map(key -> review.at(key).text())
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  static String port(String name, int port) {
    return "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: shop}, data: {port: '%d'}}"
        .formatted(name, port);
  }

  static String deployment(String tier) {
    return """
        {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop},
         spec: {selector: {matchLabels: {tier: %1$s}}, template: {metadata: {labels: {tier: %1$s}},
           spec: {containers: [{name: main, image: example.com/main:1}]}}}}"""
        .formatted(tier);
  }

  @Test
  void namespacesAndParamsCountAsAppliedInEveryOrder() {
    given(Workspace.TIER_POLICY, SHOP.replace("shop", "other"));
    List<String> documents = new ArrayList<>(List.of(Workspace.shop("gold").split("---")));
    documents.add(Reviews.pod("good", "gold"));
    documents.add(Reviews.pod("bad", "tin"));
    Random random = new Random(22);
    for (int i = 0; i < 4; i++) {
      Collections.shuffle(documents, random);
      assertThat(verdicts(1, documents, "-n=shop"))
          .containsExactlyInAnyOrder(
              "Namespace shop CREATE allowed",
              "ConfigMap tier CREATE allowed",
              "Pod good CREATE allowed",
              "Pod bad CREATE denied");
    }
  }

  @Test
  void theBundlesParamReplacesTheClusters() {
    given(Workspace.TIER_POLICY, Workspace.shop("gold"));
    String param = "{apiVersion: v1, kind: ConfigMap, metadata: {name: tier}, data: {tier: tin}}";
    String list = "{apiVersion: v1, kind: List, items: [%s, %s]}";
    assertThat(verdicts(0, List.of(list.formatted(Reviews.pod("web", "tin"), param)), "-n=shop"))
        .containsExactly("Pod web CREATE allowed", "ConfigMap tier UPDATE allowed");
  }

  @Test
  void aNamespaceCountsWithItsNameLabelAndItsMutations() {
    String guard =
        """
        ---
        {apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {name: guard},
         spec: {match: {kinds: [{apiGroups: [""], kinds: [Namespace]}], labelSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}},
           location: metadata.labels.guarded, parameters: {assign: {value: "true"}}}}
        """;
    given(Workspace.TIER_POLICY + guard, SHOP.replace("shop", "other"));
    String param = Workspace.shop("gold").split("---")[1];
    assertThat(review(List.of(Reviews.pod("web", "tin"), param, SHOP), "-n=shop").expect(1).out())
        .contains("the tier must be gold");
  }

  @Test
  void aMissingNamespaceIsUnknownUnlessTheInstallerCreatesIt() {
    List<String> input = List.of(port("a", 1).replace("shop", "new"));
    assertThat(verdicts(1, input)).containsExactly("ConfigMap a CREATE unknown_namespace");
    assertThat(verdicts(0, input, "--create-namespace"))
        .containsExactly("ConfigMap a CREATE allowed");
    verdicts(0, input, "--create-namespace", "-n=new");
    verdicts(1, input, "--create-namespace", "-n=another");
  }

  @Test
  void theNamespaceThatTheInstallerCreatesIsJudgedToo() {
    given(Ran.policy("names", "namespaces", ""), SHOP);
    assertThat(verdicts(1, List.of(port("a", 1).replace("shop", "bad")), "--create-namespace"))
        .containsExactly("ConfigMap a CREATE allowed", "Namespace bad CREATE denied");
  }

  @Test
  void anObjectCollidesWithOthersButNotWithItself() {
    given(UNIQUE_PORT, SHOP, port("old", 1), port("moved", 2));
    assertThat(
            verdicts(
                1,
                List.of(port("a", 1), port("b", 2), port("moved", 3), port("c", 4), port("d", 4))))
        .containsExactly(
            "ConfigMap a CREATE denied",
            "ConfigMap b CREATE allowed",
            "ConfigMap moved UPDATE allowed",
            "ConfigMap c CREATE denied",
            "ConfigMap d CREATE denied");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "name != input.review.name;"})
  void aLargeBundleHasTheCollisionsOfASmallOne(String skipsItself) {
    given(
        UNIQUE_PORT.replace("other.data.port ==", skipsItself + " other.data.port =="),
        SHOP,
        port("old", 1),
        port("moved", 2));
    List<String> input =
        new ArrayList<>(
            List.of(port("a", 1), port("b", 2), port("moved", 3), port("c", 4), port("d", 4)));
    IntStream.range(10, 120).forEach(i -> input.add(port("free" + i, i)));

    assertThat(verdicts(1, input))
        .filteredOn(verdict -> !verdict.endsWith("allowed"))
        .containsExactly(
            "ConfigMap a CREATE denied", "ConfigMap c CREATE denied", "ConfigMap d CREATE denied");
  }

  @Test
  void aStoredObjectIsTheOldObject() {
    given(FIXED_PORT, SHOP, port("a", 1));
    assertThat(review(List.of(port("a", 2))).expect(1).out())
        .contains("ConfigMap shop/a: denied (422) as an update", "the port is fixed");
    verdicts(0, List.of(port("a", 1)));
    assertThat(verdicts(0, List.of(port("a", 2)), "--assume-new"))
        .containsExactly("ConfigMap a CREATE allowed");
  }

  @Test
  void aBareNamespaceKeepsTheLabelsThatTheClusterGaveIt() {
    given(Workspace.TIER_POLICY, Workspace.shop("gold"));
    assertThat(verdicts(1, List.of(SHOP, Reviews.pod("web", "tin")), "-n=shop"))
        .containsExactly("Namespace shop UPDATE allowed", "Pod web CREATE denied");
  }

  @ParameterizedTest
  @CsvSource({"note, 0", "meta.helm.sh/release-name, 1"})
  void aLabelThatTheManifestLacksStaysUnlessAnInstallerSetIt(String annotation, int status) {
    String stored =
        port("a", 1)
            .replace(
                "name: a,", "name: a, labels: {team: x}, annotations: {" + annotation + ": x},");
    given(
        Workspace.policy(
            "team",
            "Deny",
            "validations: [{expression: 'object.metadata.?labels.team.hasValue()'}]"),
        SHOP,
        stored);
    verdicts(status, List.of(port("a", 1)));
  }

  @Test
  void aDuplicateIsAppliedOverTheFirst() {
    given(FIXED_PORT + "---\n" + UNIQUE_PORT, SHOP);
    assertThat(review(List.of(port("a", 1), port("a", 1))).expect(0).err())
        .contains("app.yaml:3", "ConfigMap shop/a is also defined at", "app.yaml:1");
    assertThat(verdicts(1, List.of(port("a", 1), port("a", 2))))
        .containsExactly("ConfigMap a CREATE allowed", "ConfigMap a UPDATE denied");
  }

  @Test
  void theBundlesCrdGivesTheResourceTheScopeAndTheOtherVersions() {
    given(
        Workspace.onCreate(
                "quota",
                "configmaps",
                "paramKind: {apiVersion: example.com/v1, kind: Quota}\n"
                    + "  validations: [{expression: object.data.port == params.port}]",
                "paramRef: {selector: {matchLabels: {use: 'yes'}}, parameterNotFoundAction: Deny}")
            + "---\n"
            + Workspace.policy(
                "echo",
                "Warn",
                "validations: [{expression: \"request.kind.kind != 'Quota'\","
                    + " messageExpression: \"request.resource.resource + ' in ' + request.namespace\"}]"),
        SHOP);
    String quota =
        "{apiVersion: example.com/v2, kind: Quota, metadata: {name: q, labels: {use: 'yes'}}, port: '1'}";
    Ran ran = review(List.of(port("a", 1), port("b", 2), quota, QUOTA_CRD), "-n=shop").expect(1);
    assertThat(ran.out()).contains("shop/a: allowed", "shop/b: denied", "quotae in shop");
    assertThat(ran.err()).doesNotContain("does not serve");
  }

  @Test
  void whatTheApiServerNeverSendsIsAllowed() {
    given(Workspace.denyAll("never"), SHOP);
    List<String> unsent =
        List.of(
            port("a", 1).replace("shop", "kube-system"),
            "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a, namespace: shop}}",
            "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: a}}");
    assertThat(review(unsent).expect(0).out())
        .contains("exclude namespace \"kube-system\"", "exclude Leases", "no webhook is sent");
  }

  @Test
  void anAdmissionReviewIsJudgedAsItIs() {
    given(FIXED_PORT, SHOP, port("a", 1));
    MapValue object =
        (MapValue)
            Json.parse(
                "{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"a\"}, \"data\": {\"port\": \"2\"}}");
    MapValue recorded =
        new Requester("dev", List.of(), "shop")
            .review(object, ObjectType.of(object), "configmaps", "a", "shop");
    assertThat(verdicts(0, List.of(Json.text(recorded))))
        .containsExactly("ConfigMap a CREATE allowed");
  }

  @Test
  void printedObjectsHaveTheirMutationsButNoSecretValue() {
    given(
        """
        {apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {name: team},
         spec: {location: metadata.labels.team, parameters: {assign: {value: blue}}}}
        """,
        SHOP);
    String secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {copy: hunter2}}, stringData: {password: hunter2}}";
    for (String format : List.of("text", "json", "junit")) {
      assertThat(
              review(List.of(secret), "-n=shop", "--print-objects", "-o", format).expect(0).out())
          .contains("password", "blue")
          .doesNotContain("hunter2", "aHVudGVyMg");
    }
  }

  private static String limitsPolicy(String file) throws IOException {
    return Files.readString(CheckoutShell.ROOT.resolve("config/policies/resource-limits/" + file));
  }

  @Test
  void aPolicySeesTheApiServersDefaults() {
    given(
        Workspace.policy(
            "replicas",
            "Deny",
            "validations: [{expression: '!has(object.spec.replicas) || object.spec.replicas >= 2'}]"),
        SHOP);
    assertThat(verdicts(1, List.of(deployment("gold"))))
        .containsExactly("Deployment web CREATE denied");
  }

  @Test
  void aLimitRangeGivesAPodItsLimitsFromTheBundleOrFromTheCluster() throws IOException {
    String limits =
        "{apiVersion: v1, kind: LimitRange, metadata: {name: all, namespace: shop},"
            + " spec: {limits: [{type: Container, default: {cpu: 1, memory: 1Gi}, max: {memory: 2Gi}}]}}";
    String pod = Reviews.pod("web", "gold");
    given(limitsPolicy("policy.yaml") + "---\n" + limitsPolicy("settings.yaml"), SHOP);
    verdicts(1, List.of(pod), "-n=shop");
    verdicts(0, List.of(pod, limits), "-n=shop");
    given(limitsPolicy("policy.yaml") + "---\n" + limitsPolicy("settings.yaml"), SHOP, limits);
    verdicts(0, List.of(pod), "-n=shop");
    String greedy =
        pod.replace("\"image\"", "\"resources\": {\"limits\": {\"memory\": \"3Gi\"}}, \"image\"");
    assertThat(review(List.of(greedy), "-n=shop").expect(1).out())
        .contains("the API server refuses it", "maximum memory usage");
  }

  @Test
  void aWorkloadFailsWithItsPodsAtItsOwnLine() {
    given(Workspace.TIER_POLICY, Workspace.shop("gold"));
    assertThat(verdicts(0, List.of(deployment("gold"))))
        .containsExactly("Deployment web CREATE allowed");
    assertThat(review(List.of(port("a", 1), deployment("tin"))).expect(1).out())
        .contains("app.yaml:3: Deployment shop/web: allowed", "2 objects: 1 allowed, 1 denied")
        .containsPattern("app.yaml:3: Pod shop/web-\\S+ \\(for Deployment shop/web\\): denied");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DaemonSet", "Deployment", "StatefulSet"})
  void aWorkloadsExemptionCoversItsPodsAndNoOther(String kind) {
    String exemption =
        "---\n{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: web},"
            + " spec: {policies: [tier], namespaces: [shop], kinds: [%s], names: [web], reason: old}}";
    given(Workspace.TIER_POLICY + exemption.formatted(kind), Workspace.shop("gold"));
    String workload = deployment("tin").replace("Deployment", kind);
    assertThat(review(List.of(workload, Reviews.pod("web-mine", "tin")), "-n=shop").expect(1).out())
        .contains(
            "(for " + kind + " shop/web): allowed", "exempted (tier/tier)", "web-mine: denied");
  }

  @Test
  void aKyvernoRuleRunsAgainOnceThePluginsHaveChangedItsSidecar() {
    String sidecar =
        """
        {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: sidecar},
         spec: {rules: [{name: add, match: {any: [{resources: {kinds: [Pod]}}]}, mutate: {patchesJson6902:
           '[{"op": "add", "path": "/spec/containers/-", "value": {"name": "proxy", "image": "proxy"}}]'}}]}}
        """;
    given(sidecar, SHOP);
    assertThat(printedContainers()).hasSize(3);
    assertThat(printedContainers().get(2).at("volumeMounts").items()).isEmpty();

    String runsOnce =
        "{apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {name: team},"
            + " spec: {location: metadata.labels.team, parameters: {assign: {value: blue}}}}";
    given(sidecar + "---\n" + runsOnce, SHOP);
    assertThat(printedContainers()).hasSize(2);
  }

  private List<Value> printedContainers() {
    Ran ran = review(List.of(Reviews.pod("web", "gold")), "-n=shop", "--print-objects", "-o=json");
    Value pod = Json.parse(ran.expect(0).out()).at("reviews").items().get(0).at("object");
    return pod.at("spec").at("containers").items();
  }
}
