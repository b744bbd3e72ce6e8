package dev.fleetgate.gateway.decisions.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.evaluation.EvaluatedRequest;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.ConfigVersion;
import dev.fleetgate.gateway.policyset.LastGoodStore;
import dev.fleetgate.gateway.policyset.SetLoader;
import dev.fleetgate.gateway.policyset.StoredState;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.ParsedSize;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecisionRecorderTest {
  private static final String VALUE = "c2VzYW1lLTQy";

  @TempDir private Path folder;
  private Workspace workspace;

  @BeforeEach
  void writeFleet() {
    workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("one/shop.yaml", Workspace.shop("gold"));
  }

  /** Runs a gateway for the traffic, and stops it at once. */
  private List<DecisionRecord> record(String decisions, Consumer<Endpoint> traffic)
      throws Exception {
    Path config =
        workspace.configure("{name: one, snapshot: one, auth: none, labels: {env: prod}}");
    try (Gateway gateway =
        Gateway.start(Files.writeString(config, decisions, StandardOpenOption.APPEND))) {
      traffic.accept(Endpoint.of(gateway));
    }
    return Records.in(workspace);
  }

  private static void send(Endpoint gateway, String tier, int times) {
    IntStream.range(0, times).forEach(unused -> gateway.verdict("one", "shop", tier));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'' | 0 | 2",
        "decisions: {record: none} | 0 | 0",
        "decisions: {record: all} | 3 | 2",
        "decisions: {record: all, sample: 0.000000001} | 0 | 2"
      })
  void theSettingPicksWhatIsRecorded(String decisions, int allowed, int denied) throws Exception {
    List<DecisionRecord> records =
        record(
            decisions,
            gateway -> {
              send(gateway, "gold", 3);
              send(gateway, "tin", 2);
            });
    assertThat(records.stream().filter(record -> record.is("allowed"))).hasSize(allowed);
    assertThat(records).hasSize(allowed + denied);
  }

  @Test
  void aRecordHasTheRequestItsFactsAndEachResult() throws Exception {
    MapValue request = Reviews.request("shop", "tin");
    MapValue record = record("", gateway -> gateway.validate("one", request)).get(0).json();
    assertThat(record.at("request")).isEqualTo(request);
    assertThat(Json.text(record.at("labels"))).isEqualTo("{\"env\":\"prod\"}");
    assertThat(
            record.at("facts").items().stream()
                .map(fact -> fact.at("fact").text() + " " + fact.at("from").text()))
        .contains("namespace \"shop\" cache", "ConfigMap \"shop/tier\" cache");
    assertThat(Json.text(record.at("results")).replace(folder + "/", ""))
        .endsWith(
            "the tier must be gold\",\"check\":{\"file\":\"policies/tier.yaml\",\"line\":10}}]");
    assertThat(folder.resolve("kept/decisions/revisions"))
        .isDirectoryContaining("glob:**/config-" + record.at("configDigest").text() + ".json");
  }

  @ParameterizedTest
  @CsvSource({"7, true", "9, false"})
  void aFactAboveEightMebibytesIsLeftOutAndNeverReplayedAsAbsent(int mebibytes, boolean kept)
      throws Exception {
    workspace.write(
        "policies/tier.yaml",
        Constraints.rego(
                "Taken", "data.inventory.namespace[_].v1.ConfigMap[msg]; msg == \"map0\"", "")
            + "---\n{apiVersion: syncset.gatekeeper.sh/v1alpha1, kind: SyncSet, metadata: {name: s}, spec: {gvks: [{group: '', version: v1, kind: ConfigMap}]}}");
    for (int i = 0; i < mebibytes; i++) {
      workspace.write(
          "one/map" + i + ".json",
          """
          {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "map%d", "namespace": "shop"}, "data": {"a": "%s"}}
          """
              .formatted(i, "x".repeat(1 << 20)));
    }
    List<DecisionRecord> records = record("", gateway -> send(gateway, "gold", 1));

    assertThat(records).singleElement().matches(each -> each.text("message").endsWith("map0"));
    assertThat(Records.everything(workspace).contains("map6")).isEqualTo(kept);
    assertThat(Ran.command("replay", folder.resolve("fleetgate.yaml")).out())
        .contains("0 newly allowed", kept ? "0 undetermined" : "it was not recorded");
  }

  @Test
  void noSecretValueIsStoredWhereverItWasRead() throws Exception {
    String secrets = "match: {kinds: [{kinds: [Secret]}]}";
    workspace.write(
        "policies/own.yaml",
        Constraints.rego("Own", "msg := base64.decode(input.review.object.data.key)", secrets));
    workspace.write(
        "policies/plain.yaml",
        Constraints.rego(
            "Plain", "msg := concat(\" \", [\"no secrets like\", input.review.name])", secrets));
    workspace.write(
        "policies/synced.yaml",
        Constraints.rego(
                "Synced",
                "msg := data.inventory.namespace[_].v1.Secret[_].data.key",
                "match: {kinds: [{kinds: [Pod]}]}")
            + "---\n{apiVersion: syncset.gatekeeper.sh/v1alpha1, kind: SyncSet, metadata: {name: s}, spec: {gvks: [{group: '', version: v1, kind: Secret}]}}");
    workspace.write(
        "policies/tier.yaml",
        Workspace.TIER_POLICY
            .replace("ConfigMap", "Secret")
            .replace("params.data.tier", "params.data.key"));
    MapValue secret =
        (MapValue)
            Json.parse(
                """
                {"apiVersion": "v1", "kind": "Secret", "data": {"key": "%1$s"}, "metadata": {"name": "tier", "namespace": "shop",
                 "annotations": {"kubectl.kubernetes.io/last-applied-configuration": "%1$s"}}}
                """
                    .formatted(VALUE));
    workspace.write("one/secret.json", Json.text(secret));
    MapValue update =
        Reviews.request("shop", "")
            .with("kind", ObjectType.SECRET.toValue())
            .with("resource", new ApiResource("", "v1", "secrets").toValue())
            .with("operation", new StringValue("UPDATE"))
            .with("object", secret)
            .with("oldObject", secret);
    List<DecisionRecord> records =
        record(
            "",
            gateway -> {
              assertThat(Endpoint.verdict(gateway.validate("one", update))).contains("sesame-42");
              assertThat(gateway.verdict("one", "shop", "tin"))
                  .contains("[synced] " + VALUE, "must be " + VALUE);
            });
    assertThat(Records.everything(workspace)).doesNotContain(VALUE, "sesame");
    assertThat(records).hasSize(2).allMatch(record -> record.is("redacted"));
    assertThat(records.get(0).text("message"))
        .isEqualTo("Own/own: " + PolicyResult.WITHHELD + "\n[plain] no secrets like web");
  }

  @Test
  void aSecretInAPolicySetIsNotStoredAndNoVerdictRestsOnItsAbsence() throws Exception {
    workspace.write(
        "policies/tier.yaml",
        Workspace.TIER_POLICY.replace("ConfigMap", "Secret")
            + "---\n{apiVersion: v1, kind: Secret, metadata: {name: tier}, data: {tier: "
            + VALUE
            + "}}");
    DecisionRecord record = record("", gateway -> send(gateway, "tin", 1)).get(0);
    String revision = record.json().at("policySets").items().get(0).at("revision").text();
    for (String stored : List.of("last-good", "decisions/revisions")) {
      Path kept =
          Disk.list(folder.resolve("kept/" + stored)).stream()
              .filter(each -> each.toString().endsWith(revision + ".json"))
              .findFirst()
              .orElseThrow();
      Value file = Json.parse(Files.readAllBytes(kept)).at("files").items().get(0);
      assertThat(new String(Base64.getDecoder().decode(file.at("content").text()), UTF_8))
          .contains("Secret")
          .doesNotContain(VALUE);
    }
    assertThat(byLastGood(record).message()).endsWith("must be " + VALUE);
    workspace.write("policies/tier.yaml", "{broken");
    assertThat(byLastGood(record).verdict()).isEqualTo(Decision.Verdict.UNAVAILABLE);
  }

  private Decision byLastGood(DecisionRecord record) throws Exception {
    Path config = folder.resolve("fleetgate.yaml");
    Problems problems = new Problems();
    StoredState stored = new LastGoodStore(folder.resolve("kept")).open(config, problems);
    ConfigVersion version = requireNonNull(stored.config(problems));
    CompiledConfig compiled;
    try (SetLoader sets = new SetLoader()) {
      sets.poll(List.of(version.config()), Duration.ZERO);
      compiled =
          sets.resolve(version, set -> sets.stored(stored, set, problems), linker -> List.of())
              .compiled();
    }
    return record
        .engine(requireNonNull(compiled).linker(), problems)
        .orElseThrow()
        .conclude(record.toInput((key, steps) -> null), 1_000_000, "not recorded");
  }

  @Test
  void aSecretParamIsNotStoredThroughAnAuthorizationCheck() throws Exception {
    workspace.write(
        "one/secret.yaml",
        "{apiVersion: v1, kind: Secret, metadata: {name: tier, namespace: shop}, data: {tier: "
            + VALUE
            + "}}");
    String check = "authorizer.group('').resource('pods').name(%s).check('get').allowed()";
    workspace.write(
        "policies/tier.yaml",
        Workspace.TIER_POLICY
            .replace("ConfigMap", "Secret")
            .replace(
                "object.metadata.labels.tier == params.data.tier",
                check.formatted("params.data.tier")));
    workspace.write(
        "policies/plain.yaml",
        Workspace.policy(
            "plain", "Deny", "validations: [{expression: \"" + check.formatted("'open'") + "\"}]"));
    DecisionRecord record = record("", gateway -> send(gateway, "tin", 1)).get(0);
    assertThat(Json.text(record.json())).contains("\"name\":\"open\"").doesNotContain(VALUE);
  }

  @Test
  void whatAMutatorCopiedFromASecretIsNotRepeatedByAnother() throws Exception {
    workspace.write(
        "one/secret.yaml",
        "{apiVersion: v1, kind: Secret, metadata: {name: tier, namespace: shop}, data: {tier: "
            + VALUE
            + "}}");
    String mutator =
        """
     {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy, metadata: {name: %1$s},
      spec: {%2$s reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', %3$s}]"}}],
       matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}}}
     ---
     {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: %1$s},
      spec: {%4$s policyName: %1$s}}
     """;
    workspace.write(
        "policies/a.yaml",
        "---\n"
            + mutator.formatted(
                "a",
                "paramKind: {apiVersion: v1, kind: Secret},",
                "path: '/metadata/labels/tier', value: params.data.tier",
                "paramRef: {name: tier, parameterNotFoundAction: Deny},"));
    workspace.write(
        "policies/b.yaml",
        "---\n"
            + mutator.formatted(
                "b",
                "",
                "path: '/metadata/labels/' + object.metadata.labels.tier, value: 'x'",
                ""));
    DecisionRecord record =
        record(
                "decisions: {record: all}",
                gateway ->
                    gateway.post(
                        "/clusters/one/mutate", Reviews.review(Reviews.request("shop", "tin"))))
            .get(0);
    assertThat(record.json().at("results").items())
        .map(result -> result.at("effect").text())
        .containsExactly("mutate", "mutate");
    assertThat(Json.text(record.json())).doesNotContain(VALUE);
  }

  @Test
  void aFactThatWasLookedUpCountsTowardsTheQueueSize() {
    ListValue list =
        ListValue.copyOf(Collections.nCopies(1000, Json.parse(Reviews.pod("web", "tin"))));
    FactKey key = new FactKey.Inventory(new ObjectType("v1", "Pod"));
    long parsed = ParsedSize.of(Json.bytes(list)).kept();
    assertThat(
            RecordSizeEstimator.of(
                List.of(), List.of(new EvaluatedRequest.Read(key, new Fact.Found(list), true))))
        .isBetween(parsed / 2, parsed * 2);
    assertThat(
            RecordSizeEstimator.of(
                List.of(), List.of(new EvaluatedRequest.Read(key, new Fact.Found(list), false))))
        .isZero();
  }

  @Test
  void aFileWithoutRecordsLeavesNoFactsBehind() throws Exception {
    Path records = folder.resolve("records");
    try (OpenSegment segment = new OpenSegment(records, "one")) {
      segment.storeFact(new LargeFact("abc", MapValue.EMPTY, List.of()));
    }
    assertThat(records).isEmptyDirectory();
  }

  @Test
  void oldRevisionsDoNotCrowdTheRecordsOut() throws Exception {
    String settings = "decisions: {maxMiB: 1}";
    record(settings, gateway -> send(gateway, "tin", 1));
    for (int i = 0; i < 10; i++) {
      workspace.write("kept/decisions/revisions/" + i + ".json", " ".repeat(200_000));
    }
    assertThat(record(settings, gateway -> send(gateway, "tin", 1))).hasSize(2);
    assertThat(Records.everything(workspace).length()).isLessThan(1 << 20);
  }

  @Test
  void aLargeFactIsKeptOnceAndFoundAgain() throws Exception {
    String tier = "t".repeat(20_000);
    workspace.write("one/shop.yaml", Workspace.shop("gold, padding: " + tier));
    List<DecisionRecord> records = record("", gateway -> send(gateway, "tin", 3));
    assertThat(Records.everything(workspace)).containsOnlyOnce(tier);
    FactKey key = new FactKey.Named(new ObjectType("v1", "ConfigMap"), "shop", "tier");
    assertThat(records.get(2).toInput((asked, steps) -> null).facts().get(key, Steps.unlimited()))
        .isInstanceOfSatisfying(
            Fact.Found.class,
            found -> assertThat(found.value().at("data").at("padding").text()).isEqualTo(tier));
  }

  @Test
  void aLongNameIsCutBetweenCharacters() throws Exception {
    MapValue request =
        Reviews.request("shop", "tin").with("name", new StringValue("😀".repeat(9000)));
    assertThat(record("", gateway -> gateway.validate("one", request)).get(0).text("name"))
        .endsWith("😀...");
  }

  @Test
  void aRestartKeepsWholeRecordsBeforeATornOne() throws Exception {
    record("", gateway -> send(gateway, "tin", 2));
    Path file = Segment.in(folder.resolve("kept/decisions")).get(0).file();
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length - 30));
    assertThat(record("", gateway -> send(gateway, "tin", 1))).hasSize(2);

    Files.writeString(file, "{\"version\": 2}\n");
    assertThatThrownBy(() -> Records.in(workspace)).hasMessageContaining("has format version 2");
  }

  @Test
  void theOldestRecordsGoBySizeAndByAge() throws Exception {
    List<DecisionRecord> kept =
        record(
            "decisions: {maxMiB: 1}",
            gateway ->
                IntStream.range(0, 60)
                    .forEach(i -> gateway.verdict("one", "shop", i + "-" + "t".repeat(40_000))));
    assertThat(Records.everything(workspace).length()).isBetween(500_000, 1_150_000);
    assertThat(Json.text(kept.get(kept.size() - 1).json())).contains("\"59-ttt");

    record(
        "decisions: {maxAge: 1s}", gateway -> await().until(() -> Records.in(workspace).isEmpty()));
  }

  @Test
  void theClusterThatHoldsTheMostLosesItsRecordsFirst() throws Exception {
    Path config =
        workspace.configure(
            "{name: dev, snapshot: one, auth: none}", "{name: prod, snapshot: one, auth: none}");
    Files.writeString(config, "decisions: {maxMiB: 1}", StandardOpenOption.APPEND);
    try (Gateway gateway = Gateway.start(config)) {
      Endpoint endpoint = Endpoint.of(gateway);
      for (int i = 0; i < 60; i++) {
        endpoint.verdict("prod", "shop", "tin");
        endpoint.verdict("dev", "shop", i + "-" + "t".repeat(40_000));
      }
    }
    Map<String, List<Value>> kept =
        Records.in(workspace).stream()
            .<Value>map(DecisionRecord::json)
            .collect(Collectors.groupingBy(record -> record.at("cluster").text()));
    assertThat(kept.get("prod")).hasSize(60);
    assertThat(kept.get("dev"))
        .hasSizeBetween(10, 25)
        .anyMatch(record -> Json.text(record).contains("\"59-ttt"));
    assertThat(Records.everything(workspace).length()).isLessThan(1_150_000);
  }

  @Test
  void aDiskThatTakesNothingCostsOnlyTheRecords() throws Exception {
    workspace.write("kept/decisions", "a file, where the folder should be");
    record(
        "",
        gateway -> {
          assertThat(gateway.verdict("one", "shop", "tin")).startsWith("422 ");
          await()
              .until(
                  () ->
                      gateway.metric("fleetgate_decision_records_total{result=\"disk_error\"}")
                          == 1);
        });
  }

  @Test
  void theQueueRefusesWhatIsPastItsLimitAndSparesOtherOwners() {
    RecordQueue<String> queue = new RecordQueue<>(100);
    assertThat(
            List.of(
                queue.offer("a", "flood", 60),
                queue.offer("b", "flood", 1),
                queue.offer("huge", "calm", 41),
                queue.offer("c", "calm", 40),
                queue.offer("d", "late", 1)))
        .containsExactly(true, false, false, true, false);
    assertThat(queue.poll()).isEqualTo("a");
    assertThat(queue.offer("e", "flood", 1)).as("while the first is written").isFalse();
    assertThat(queue.poll()).isEqualTo("c");
    assertThat(queue.offer("e", "flood", 1)).isTrue();
  }
}
