package dev.fleetgate.gateway.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;
import dev.fleetgate.policies.kubernetes.ApiResource;
import dev.fleetgate.policies.kubernetes.ObjectType;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.value.Json;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.StringValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecorderTest {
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
                .map(fact -> fact.at("what").text() + " " + fact.at("from").text()))
        .contains("namespace \"shop\" cache", "ConfigMap \"shop/tier\" cache");
    assertThat(Json.text(record.at("results")).replace(folder + "/", ""))
        .endsWith(
            "the tier must be gold\",\"check\":{\"file\":\"policies/tier.yaml\",\"line\":10}}]");
    assertThat(
            new Revisions(folder.resolve("kept/decisions"))
                .load(record.at("digest").text(), folder.resolve("fleetgate.yaml"), new Problems()))
        .isNotNull();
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
  void aLargeFactIsKeptOnceAndFoundAgain() throws Exception {
    String tier = "t".repeat(20_000);
    workspace.write("one/shop.yaml", Workspace.shop("gold, padding: " + tier));
    List<DecisionRecord> records = record("", gateway -> send(gateway, "tin", 3));
    assertThat(Records.everything(workspace)).containsOnlyOnce(tier);
    FactKey key = new FactKey.Named(new ObjectType("v1", "ConfigMap"), "shop", "tier");
    assertThat(records.get(2).question((asked, steps) -> null).facts().get(key, Steps.unlimited()))
        .isInstanceOfSatisfying(
            Fact.Found.class,
            found -> assertThat(found.value().at("data").at("padding").text()).isEqualTo(tier));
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

    for (Segment segment : Segment.in(folder.resolve("kept/decisions"))) {
      Files.setLastModifiedTime(
          segment.file(), FileTime.from(Instant.now().minus(Duration.ofDays(8))));
    }
    assertThat(record("", gateway -> send(gateway, "tin", 1))).hasSize(1);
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
  void aBacklogRefusesWhatIsPastItsLimitAndSparesOtherOwners() {
    Backlog<String> backlog = new Backlog<>(100);
    assertThat(
            List.of(
                backlog.offer("a", "flood", 60),
                backlog.offer("b", "flood", 1),
                backlog.offer("c", "calm", 45),
                backlog.offer("d", "late", 1)))
        .containsExactly(true, false, true, false);
    assertThat(backlog.poll()).isEqualTo("a");
    assertThat(backlog.offer("e", "flood", 1)).isTrue();
  }
}
