package dev.fleetgate.gateway.recalls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.cli.suite.CaseResult;
import dev.fleetgate.gateway.cli.suite.TestFiles;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.FactProviderFactory;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.policy.Dialect;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** This package adds a dialect and a fact to the product, which knows nothing of either. */
class ContributedFactTest {
  private static final String UNAVAILABLE = "a recall of cluster \"one\" is unavailable: ";

  @TempDir private Path folder;
  private Workspace workspace;

  @BeforeEach
  void writeCluster() {
    workspace = new Workspace(folder);
    workspace.write(
        "one.yaml",
        """
        {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
        ---
        {apiVersion: v1, kind: Secret, metadata: {name: token, namespace: shop}, data: {key: c2VzYW1l}}
        ---
        {apiVersion: v1, kind: Pod, metadata: {name: old, namespace: shop, labels: {tier: bad-old}}}
        ---
        {apiVersion: v1, kind: Pod, metadata: {name: fine, namespace: shop, labels: {tier: gold}}}
        """);
  }

  private Path configure(String policy, String tenant) {
    workspace.write(
        "policy.yaml",
        "{apiVersion: example.com/v1, kind: RecallPolicy, metadata: {name: " + policy + "}}");
    workspace.write("admin.token", "admin-token");
    return workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0, tokenFile: admin.token}
        decisions: {record: all}
        policySets: [{name: all, path: policy.yaml, %s}]
        clusters: [{name: one, snapshot: one.yaml, auth: none}, {name: two, snapshot: one.yaml, auth: none}]
        """
            .formatted(tenant));
  }

  @Test
  void itIsJudgedRecordedExplainedAndReplayed() throws Exception {
    Path config = configure("plain", "");
    try (Gateway running = Gateway.start(config)) {
      Endpoint gateway = Endpoint.of(running);
      MapValue request = Reviews.request("shop", "bad").with("uid", new StringValue("first"));
      assertThat(Endpoint.verdict(gateway.validate("one", request)))
          .isEqualTo("403 bad is withdrawn from one");
      assertThat(gateway.verdict("two", "shop", "bad")).isEqualTo("403 bad is withdrawn from two");
      assertThat(gateway.verdict("one", "shop", "gold")).isEqualTo("allowed");

      Value record =
          await()
              .until(
                  () ->
                      Json.parse(
                          gateway
                              .admin(
                                  "/api/v1/decisions/first", "Authorization", "Bearer admin-token")
                              .body()),
                  found -> !found.at("facts").isNull());
      assertThat(record.at("facts").items().stream().map(Json::text))
          .contains(
              """
          {"key":{"type":"recall","subject":"bad","confidential":false},"fact":"a recall",\
          "from":"lookup","state":"found","value":"bad is withdrawn from one"}\
          """);
      Value explained = record.at("explanation").at("policies").items().get(0);
      assertThat(explained.at("outcome").text()).isEqualTo("deny");
      assertThat(explained.at("facts").items()).containsExactly(new StringValue("a recall"));
    }

    int lookups = RecallProviders.LOOKUPS.get();
    assertThat(
            Ran.command("replay", config, "--policy-set", "all=" + folder.resolve("policy.yaml"))
                .expect(0)
                .out())
        .isEqualTo(
            "3 replayed: 0 newly denied, 0 newly allowed, 0 mutated differently, 0 undetermined\n");
    assertThat(RecallProviders.LOOKUPS).hasValue(lookups);
  }

  @Test
  void aLiveReplayAsksForWhatWasNotRecorded() throws Exception {
    Path config = configure("computed-type", "");
    try (Gateway running = Gateway.start(config)) {
      assertThat(Endpoint.of(running).verdict("one", "shop", "bad")).isEqualTo("allowed");
    }
    configure("plain", "");
    String set = "all=" + folder.resolve("policy.yaml");

    assertThat(Ran.command("replay", config, "--policy-set", set).expect(2).out())
        .contains("1 undetermined");
    assertThat(Ran.command("replay", config, "--policy-set", set, "--live").expect(1).out())
        .contains("newly denied\n  bad is withdrawn from one");
  }

  @Test
  void itIsAuditedAndReviewed() {
    Path config = configure("plain", "");
    assertThat(Ran.command("audit", config).expect(1).out())
        .contains("bad-old is withdrawn from one", "bad-old is withdrawn from two")
        .doesNotContain("gold");
    Path pod =
        workspace.write(
            "pod.yaml",
            "{apiVersion: v1, kind: Pod, metadata: {name: new, namespace: shop, labels: {tier: bad}}}");
    assertThat(Ran.command("review", config, "--cluster", "two", "--explain", pod).expect(1).out())
        .contains("bad is withdrawn from two", "read a recall: found");
  }

  @Test
  void aSuiteGetsItFromTheInventory() {
    configure("plain", "");
    workspace.write("pod.yaml", Reviews.pod("web", "tin"));
    workspace.write(
        "state.yaml",
        "{apiVersion: example.com/v1, kind: Recall, metadata: {name: tin}, text: it rusts}");
    Path suite =
        workspace.write(
            "suite.yaml",
            """
        apiVersion: test.gatekeeper.sh/v1alpha1
        kind: Suite
        tests:
          - name: recalls
            template: policy.yaml
            cases:
              - {name: listed, object: pod.yaml, inventory: [state.yaml], assertions: [{violations: 1, message: it rusts}]}
              - {name: unlisted, object: pod.yaml, assertions: [{violations: 0}]}
        """);
    int lookups = RecallProviders.LOOKUPS.get();
    assertThat(TestFiles.find(suite, new Problems()).get(0).get())
        .extracting(CaseResult::outcome)
        .containsExactly(CaseResult.Outcome.PASSED, CaseResult.Outcome.PASSED);
    assertThat(RecallProviders.LOOKUPS).hasValue(lookups);
  }

  @Test
  void aTenantIsRefusedWithoutALookup() throws Exception {
    int lookups = RecallProviders.LOOKUPS.get();
    try (Gateway running = Gateway.start(configure("plain", "namespaces: [shop]"))) {
      assertThat(Endpoint.of(running).verdict("one", "shop", "gold"))
          .startsWith("503")
          .contains(UNAVAILABLE + "it is outside the namespaces of policy set \"all\"");
    }
    assertThat(RecallProviders.LOOKUPS).hasValue(lookups);
  }

  @Test
  void aProviderThatHangsOrThrowsMakesItUnavailable() throws Exception {
    try (Gateway running = Gateway.start(configure("plain", ""))) {
      Endpoint gateway = Endpoint.of(running);
      assertThat(gateway.verdict("one", "shop", "slow"))
          .startsWith("503")
          .endsWith(UNAVAILABLE + "no answer within 200 ms");
      assertThat(gateway.verdict("one", "shop", "broken"))
          .startsWith("503")
          .endsWith(UNAVAILABLE + "internal error: java.lang.IllegalStateException");
    }
  }

  @Test
  void withoutItsProviderItIsUnavailable() {
    assertThat(ClusterState.UNREADABLE.facts().fetch(new Recall("bad", false), 0).result())
        .isEqualTo(new Fact.Unavailable("no provider serves it"));
  }

  @Test
  void aKeyThatIsMadeOfSecretDataIsNotRecorded() throws Exception {
    MapValue request =
        Reviews.request("shop", "")
            .with("kind", ObjectType.SECRET.toValue())
            .with("resource", new ApiResource("", "v1", "secrets").toValue())
            .with("object", Json.parse("{\"stringData\": {\"key\": \"bad-password\"}}"));
    try (Gateway running = Gateway.start(configure("plain", ""))) {
      assertThat(Endpoint.verdict(Endpoint.of(running).validate("one", request)))
          .isEqualTo("403 bad-password is withdrawn from one");
    }
    assertThat(Records.in(workspace)).hasSize(1);
    assertThat(Records.everything(workspace)).doesNotContain("bad-password");
  }

  @ParameterizedTest
  @CsvSource({"confidential, bad, is withdrawn", "computed-type, Secret, c2VzYW1l"})
  void secretDataIsRefusedUnlessItIsDeclaredAndIsNeverRecorded(
      String policy, String subject, String secret) throws Exception {
    try (Gateway running = Gateway.start(configure(policy, ""))) {
      assertThat(Endpoint.of(running).verdict("one", "shop", subject))
          .startsWith("503")
          .endsWith("it could hold Secret data, which the policy's requirements do not declare");
    }
    try (Gateway running = Gateway.start(configure(policy + "-declared", ""))) {
      assertThat(Endpoint.of(running).verdict("one", "shop", subject))
          .startsWith("403")
          .contains(secret);
    }
    assertThat(Records.in(workspace)).hasSize(2);
    assertThat(Records.everything(workspace)).doesNotContain(secret);
  }

  @Test
  void noFileOutsideThisPackageNamesItButTheServiceFiles() throws IOException {
    String own = getClass().getPackageName();
    Pattern names = Pattern.compile(Pattern.quote(own) + "|Recall(Providers|Dialect|Policy)");
    List<Path> modules;
    try (Stream<Path> all = Files.list(Path.of(".."))) {
      modules = all.map(module -> module.resolve("src")).filter(Files::isDirectory).toList();
    }
    List<String> naming = new ArrayList<>();
    for (Path module : modules) {
      try (Stream<Path> files = Files.walk(module)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          if (!file.getParent().endsWith(own.replace('.', '/'))
              && names.matcher(Files.readString(file, StandardCharsets.ISO_8859_1)).find()) {
            naming.add(file.getParent().getFileName() + "/" + file.getFileName());
          }
        }
      }
    }
    assertThat(naming)
        .containsExactlyInAnyOrder(
            "services/" + Dialect.class.getName(),
            "services/" + FactProviderFactory.class.getName());
  }
}
