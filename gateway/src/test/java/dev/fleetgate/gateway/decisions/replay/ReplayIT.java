package dev.fleetgate.gateway.decisions.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.Proxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The built jar records traffic against a real API server, and a replay needs none. */
class ReplayIT {
  private static final int REQUESTS = Integer.getInteger("requests", 1_000);
  private static final int AT_ONCE = 16;
  private static final String PODS = "match: {kinds: [{kinds: [Pod]}]}";

  @TempDir private Path folder;

  private static MapValue request(Random random, int number) {
    String pod =
        """
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "labels": {"tier": "%s"}},
         "spec": {"hostPID": %s, "containers": [{"name": "main", "image": "example.com/main:%s"}]}}
        """
            .formatted(
                random.nextInt(5) == 0 ? "tin" : "gold",
                random.nextInt(10) == 0,
                List.of("1", "1", "1", "edge", "latest").get(random.nextInt(5)));
    String namespace =
        number % 500 == 0
            ? "replay-unknown"
            : List.of("replay-guarded", "replay-open").get(random.nextInt(2));
    return Reviews.request(namespace, "")
        .with("uid", new StringValue("request-" + number))
        .with("object", Json.parse(pod));
  }

  private static void policies(Workspace workspace, String set, String tags) {
    workspace.write(set + "/tier.yaml", Workspace.TIER_POLICY);
    workspace.write(set + "/config.yml", "policies: [{name: pod_no_host_pid, enabled: true}]");
    workspace.write(
        set + "/tags.yaml",
        Constraints.rego(
            "Tags",
            "msg := input.review.object.spec.containers[_].image; endswith(msg, " + tags + "[_])",
            PODS));
    workspace.write(
        set + "/owner.yaml",
        "{apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {name: owner}, spec: {location: metadata.labels.owner, parameters: {assign: {value: a}}}}");
  }

  /** Gives the uids of the requests that are denied. Every tenth goes to the mutators. */
  private static Set<String> send(Endpoint gateway, List<MapValue> requests) {
    Set<String> denied = new HashSet<>();
    for (List<MapValue> batch : Lists.partition(requests, AT_ONCE)) {
      batch.stream()
          .map(
              request ->
                  gateway.postLater(
                      "/clusters/one/"
                          + (request.at("uid").text().endsWith("7") ? "mutate" : "validate"),
                      Reviews.review(request)))
          .toList()
          .stream()
          .map(answer -> Endpoint.responseOf(answer.join()))
          .filter(response -> response.at("allowed") == BoolValue.FALSE)
          .forEach(response -> denied.add(response.at("uid").text()));
    }
    return denied;
  }

  private Value replay(String set, int status) {
    Path config = new Workspace(folder).config();
    Ran ran =
        Ran.command("replay", config, "--policy-set", "all=" + folder.resolve(set), "-o=json");
    Value report = Json.parse(ran.expect(status).out());
    assertThat(List.of(report.at("replayed"), report.at("undetermined")))
        .containsExactly(new IntValue(REQUESTS), new IntValue(0));
    return report;
  }

  @Test
  void aReplayFindsJustWhatALiveGatewayNewlyDenies() throws IOException {
    LiveCluster cluster = LiveCluster.named("one");
    cluster.guardedNamespace("replay-guarded", "gold");
    cluster.namespace("replay-open", false);
    Random random = new Random(8);
    List<MapValue> requests =
        IntStream.range(0, REQUESTS).mapToObj(number -> request(random, number)).toList();
    Workspace workspace = new Workspace(folder);
    Workspace tightened = new Workspace(folder.resolve("tightened"));
    policies(workspace, "policies", "[\":latest\"]");
    policies(tightened, "policies", "[\":latest\", \":edge\"]");
    Set<String> before;
    Set<String> after;
    try (Proxy connection = new Proxy(cluster.api())) {
      String entry =
          "{name: one, auth: none, kubeconfig: %s}"
              .formatted(cluster.api().admin().kubeconfig(connection));
      Files.writeString(
          workspace.configure(entry), "decisions: {record: all}", StandardOpenOption.APPEND);
      tightened.configure(entry);
      try (Jar first = Jar.serve(workspace);
          InProcessGateway second = new InProcessGateway(tightened)) {
        before = send(first.endpoint(workspace), requests);
        first.terminate();
        after = send(second.endpoint(), requests);
        assertThat(first.exitStatus()).isZero();
      }
    }
    assertThat(replay("policies", 0).at("changes").items()).isEmpty();
    assertThat(
            replay("tightened/policies", 1).at("changes").items().stream()
                .map(change -> change.at("uid").text())
                .collect(Collectors.toSet()))
        .hasSizeGreaterThan(REQUESTS / 10)
        .isEqualTo(Sets.difference(after, before));
  }

  @Test
  void afterAKillEveryWholeRecordOpensAndTheNextStartGoesOn() throws IOException {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("shop.yaml", Workspace.shop("gold"));
    Files.writeString(
        workspace.configure("{name: one, auth: none, snapshot: shop.yaml}"),
        "decisions: {stdout: true}",
        StandardOpenOption.APPEND);
    String review = Reviews.review(Reviews.request("shop", "t".repeat(50_000)));
    try (Jar jar = Jar.serve(workspace)) {
      Endpoint gateway = jar.endpoint(workspace);
      List<CompletableFuture<?>> underWay = new ArrayList<>();
      IntStream.range(0, 150)
          .forEach(unused -> underWay.add(gateway.postLater("/clusters/one/validate", review)));
      await()
          .pollInterval(Duration.ofMillis(5))
          .atMost(Jar.TIMEOUT)
          .until(() -> !Records.in(workspace).isEmpty());
    }
    int survivors = Records.in(workspace).size();
    try (Jar jar = Jar.serve(workspace)) {
      jar.endpoint(workspace).verdict("one", "shop", "tin");
      jar.terminate();
      assertThat(jar.exitStatus()).isZero();
      List<DecisionRecord> records = Records.in(workspace);
      assertThat(records).hasSize(survivors + 1);
      assertThat(Json.parse(jar.out())).isEqualTo(records.get(survivors).json());
    }
  }
}
