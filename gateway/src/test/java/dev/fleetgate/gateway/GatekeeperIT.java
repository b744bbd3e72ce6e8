package dev.fleetgate.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.registry.testbed.Rule;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A constraint on unique Ingress hosts, and a mutator, for two real API servers. */
class GatekeeperIT {
  private static final String POLICIES =
      """
      apiVersion: templates.gatekeeper.sh/v1
      kind: ConstraintTemplate
      metadata: {name: uniquehost}
      spec:
        crd: {spec: {names: {kind: UniqueHost}}}
        targets:
          - target: admission.k8s.gatekeeper.sh
            rego: |
              package uniquehost
              violation[{"msg": sprintf("%s is taken by %s", [host, name])}] {
                host := input.review.object.spec.rules[_].host
                data.inventory.namespace[_][_].Ingress[name].spec.rules[_].host == host
                name != input.review.name
              }
      ---
      apiVersion: constraints.gatekeeper.sh/v1beta1
      kind: UniqueHost
      metadata: {name: hosts}
      spec: {match: {kinds: [{kinds: [Ingress]}]}}
      ---
      apiVersion: syncset.gatekeeper.sh/v1alpha1
      kind: SyncSet
      metadata: {name: all}
      spec:
        gvks:
          - {group: extensions, version: v1beta1, kind: Ingress}
          - {group: networking.k8s.io, version: v1, kind: Ingress}
          - {version: v1, kind: Secret}
      ---
      apiVersion: mutations.gatekeeper.sh/v1
      kind: AssignMetadata
      metadata: {name: owner}
      spec: {location: metadata.labels.owner, parameters: {assign: {value: platform}}}
      """;
  private static final String INGRESSES = "/apis/networking.k8s.io/v1/namespaces/default/ingresses";

  private final LiveCluster one = LiveCluster.named("one");
  private final LiveCluster two = LiveCluster.named("two");
  @TempDir private Path folder;

  @AfterEach
  void cleanUp() {
    for (LiveCluster cluster : List.of(one, two)) {
      cluster.unregister();
      cluster.api().delete(INGRESSES);
    }
  }

  private Workspace workspace(Path kubeconfigOfOne) {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/gatekeeper.yaml", POLICIES);
    workspace.configure(
        one.configured(workspace, kubeconfigOfOne, ""),
        two.configured(workspace, two.api().admin().kubeconfig(), ""));
    return workspace;
  }

  private static String create(LiveCluster cluster, String query, String name, String host) {
    return LiveCluster.outcome(
        cluster
            .api()
            .post(
                INGRESSES + query,
                "{\"metadata\": {\"name\": \"%s\"}, \"spec\": {\"rules\": [{\"host\": \"%s\"}]}}"
                    .formatted(name, host)));
  }

  private static String attempt(LiveCluster cluster, String host) {
    return create(cluster, "?dryRun=All", "new", host);
  }

  @Test
  void eachClusterSeesItsOwnIngressesAndNotTheOthers() throws IOException {
    Workspace workspace = workspace(one.api().admin().kubeconfig());
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      Endpoint gateway = served.endpoint();
      one.register(gateway, workspace, "v1", "ingresses");
      two.register(gateway, workspace, "v1", "ingresses");
      assertAnEmptyInventoryCostsNoLookup(gateway);
      assertThat(create(one, "", "of-one", "a.example.com")).isEqualTo("allowed");
      assertThat(create(two, "", "of-two", "b.example.com")).isEqualTo("allowed");

      assertThat(attempt(one, "a.example.com"))
          .startsWith("403 ")
          .endsWith("[hosts] a.example.com is taken by of-one");
      assertThat(attempt(two, "b.example.com")).endsWith("is taken by of-two");
      assertThat(attempt(one, "b.example.com")).isEqualTo("allowed");
      assertThat(attempt(two, "a.example.com")).isEqualTo("allowed");
      assertThat(
              one.api().get(INGRESSES + "/of-one").json().at("/metadata/labels/owner").asString())
          .isEqualTo("platform");
      assertThat(Json.text(gateway.status())).contains("Ingress").doesNotContain("Secret");

      one.api().delete(INGRESSES + "/of-one").orFail();
      await().untilAsserted(() -> assertThat(attempt(one, "a.example.com")).isEqualTo("allowed"));
    }
  }

  /** Of the two versions that are synced, one has no objects and the other is not served. */
  private void assertAnEmptyInventoryCostsNoLookup(Endpoint gateway) {
    String absent = "fleetgate_direct_lookups_total{cluster=\"one\",result=\"absent\"}";
    await()
        .untilAsserted(
            () -> {
              double before = gateway.metric(absent);
              assertThat(attempt(one, "a.example.com")).isEqualTo("allowed");
              assertThat(gateway.metric(absent)).isEqualTo(before);
            });
    assertThat(gateway.metric("fleetgate_cache_bytes{cluster=\"one\",kind=\"v1 Namespace\"}"))
        .isPositive()
        .isLessThan(gateway.metric("fleetgate_memory_budget_used_bytes"));
    assertThat(Json.text(gateway.status())).contains("memoryBudget", "\"bytes\"");
  }

  @Test
  void aCacheKeepsWhatIsReadAndGrowsWhenAPolicyReadsMore() throws IOException {
    String noted =
        """
        {"metadata": {"name": "noted", "annotations": {"note": "%s"}},
         "spec": {"rules": [{"host": "a.example.com"}]}}
        """;
    one.api().post(INGRESSES, noted.formatted("x".repeat(200_000))).orFail();
    String bytes = "fleetgate_cache_bytes{cluster=\"one\",kind=\"networking.k8s.io/v1 Ingress\"}";
    Workspace workspace = workspace(one.api().admin().kubeconfig());
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      Endpoint gateway = served.endpoint();
      one.register(gateway, workspace, "v1", "ingresses");
      assertThat(attempt(one, "a.example.com")).endsWith("is taken by noted");
      await().untilAsserted(() -> assertThat(gateway.metric(bytes)).isBetween(1.0, 20_000.0));

      // Given the narrow cache, this policy would find no note, and allow the request.
      workspace.write(
          "policies/gatekeeper.yaml",
          POLICIES.replace(
              "[host, name]",
              "[host, count(data.inventory.namespace[_][_].Ingress[name].metadata.annotations.note)]"));
      List<String> answers = new ArrayList<>();
      await()
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                answers.add(attempt(one, "a.example.com"));
                return answers.get(answers.size() - 1).contains("200000");
              });
      assertThat(answers).allMatch(answer -> answer.contains("is taken by"));
      // The previous version decided until the new cache had the note.
      assertThat(gateway.metric(bytes)).isGreaterThan(200_000);
    }
  }

  @Test
  void anInventoryThatCannotBeListedIsUnavailableAndNeverEmpty() throws IOException {
    Workspace workspace =
        workspace(
            one.api()
                .user("no-ingresses", Rule.allow("", "namespaces", "get", "list", "watch"))
                .kubeconfig());
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      one.register(served.endpoint(), workspace, "v1", "ingresses");
      assertThat(attempt(one, "a.example.com"))
          .startsWith("503 ")
          .contains(
              "the inventory of networking.k8s.io/v1 Ingress of cluster \"one\" is unavailable",
              "list");
    }
  }
}
