package dev.fleetgate.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Strings;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.Proxy;
import dev.fleetgate.registry.testbed.Rule;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cluster one is read through a proxy that fails in some way. Cluster two stays healthy. */
@Tag("alone")
class ClusterOutageIT {
  private static final String WRONG_TIER = "the tier must be gold";
  private static final String[] FAULTS = {"has been blocked", "internal error"};

  private final LiveCluster one = LiveCluster.named("one");
  private final LiveCluster two = LiveCluster.named("two");
  private final Proxy proxy = new Proxy(one.api());
  @TempDir private Path folder;
  private Workspace workspace;
  private InProcessGateway served;
  private Endpoint gateway;

  private void serve(Path kubeconfigOfOne, String settingsOfOne) {
    configure(kubeconfigOfOne, settingsOfOne);
    served = new InProcessGateway(workspace);
    gateway = served.endpoint();
  }

  private void configure(Path kubeconfigOfOne, String settingsOfOne) {
    workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.configure(
        one.configured(workspace, kubeconfigOfOne, settingsOfOne),
        two.configured(workspace, two.api().admin().kubeconfig(), ""));
  }

  @AfterEach
  void stop() {
    if (served != null) {
      served.close();
      assertThat(served.log()).doesNotContain(FAULTS);
    }
    proxy.close();
    one.unregister();
  }

  private String verdictOfOne(String namespace, String tier) {
    return gateway.verdict("one", namespace, tier, one.credentials());
  }

  private List<String> cacheStatesOfOne() {
    return gateway.status().at("clusters").items().get(0).at("caches").items().stream()
        .map(cache -> cache.at("state").text())
        .toList();
  }

  @Test
  void lateWatchesGiveNoWrongVerdict() throws IOException {
    serve(one.api().admin().kubeconfig(proxy), "");
    one.register(gateway, workspace, "v1", "pods");
    proxy.delayWatches(Duration.ofSeconds(5));
    for (int round = 0; round < 100; round++) {
      one.guardedNamespace("round-" + round, "t" + round);
      assertThat(one.createPod("round-" + round, "t" + round)).isEqualTo("allowed");
      assertThat(one.createPod("round-" + round, "other")).endsWith("the tier must be t" + round);
    }
    assertThat(gateway.metric("fleetgate_direct_lookups_total{cluster=\"one\",result=\"found\"}"))
        .isGreaterThanOrEqualTo(200);
  }

  @Test
  void withOnlyGetVerdictsAreRightAndTheLogIsBrief() throws IOException {
    configure(
        one.api()
            .user(
                "getter", Rule.allow("", "namespaces", "get"), Rule.allow("", "configmaps", "get"))
            .kubeconfig(proxy),
        "");
    try (Jar jar = Jar.serve(workspace)) {
      gateway = jar.endpoint(workspace);
      for (int round = 0; round < 20; round++) {
        one.guardedNamespace("get-" + round, "gold");
        assertThat(verdictOfOne("get-" + round, "gold")).isEqualTo("allowed");
      }
      assertThat(verdictOfOne("get-0", "tin")).endsWith(WRONG_TIER);
      assertThat(verdictOfOne("get-none", "gold")).startsWith("403 ");
      await()
          .atMost(Jar.TIMEOUT)
          .until(
              () ->
                  proxy.requests().stream()
                          .filter(request -> request.target().startsWith("/api/v1/namespaces?"))
                          .count()
                      >= 3);
      assertThat(cacheStatesOfOne()).containsOnly("forbidden");
      assertThat(
              gateway.metric(
                  "fleetgate_cache_state{cluster=\"one\",kind=\"v1 Namespace\",state=\"forbidden\"}"))
          .isOne();
      await().atMost(Jar.TIMEOUT).until(() -> jar.err().contains("missing permissions: "));
      // One line for each cache, and one with the command that grants what is missing.
      assertThat(jar.err().lines().filter(line -> !line.contains("\"level\":\"info\"")))
          .hasSize(3)
          .allMatch(line -> line.contains("list"));
      assertThat(jar.err()).doesNotContain(FAULTS);
    }
  }

  @Test
  void withoutGetTheAnswerIsUnavailableAndNeverUnknown() throws IOException {
    serve(one.api().user("nobody").kubeconfig(), "");
    for (String namespace : List.of("default", "nowhere")) {
      HttpResponse<String> answer =
          gateway.post(
              "/clusters/one/validate?timeout=2s",
              Reviews.review(Reviews.request(namespace, "gold")),
              one.credentials());
      // The cause is the cluster's refusal, so it came before the 2 s deadline did.
      assertThat(Endpoint.verdict(Endpoint.responseOf(answer)))
          .startsWith("503 namespace \"" + namespace + "\" of cluster \"one\" is unavailable")
          .contains("get")
          .doesNotContain("unknown", "deadline");
    }
  }

  @Test
  void aBlackHoleAtTheStartOrLaterTouchesOnlyItsOwnCluster() throws IOException {
    two.guardedNamespace("steady", "gold");
    proxy.blackHole();
    serve(one.api().admin().kubeconfig(proxy), "");
    for (String namespace : List.of("dark-at-start", "dark-later")) {
      proxy.blackHole();
      one.guardedNamespace(namespace, "gold");
      String review = Reviews.review(Reviews.request(namespace, "gold"));
      List<CompletableFuture<HttpResponse<String>>> stuck =
          Stream.generate(
                  () ->
                      gateway.postLater(
                          "/clusters/one/validate?timeout=3s", review, one.credentials()))
              .limit(20)
              .toList();
      assertThat(gateway.verdict("two", "steady", "gold", two.credentials())).isEqualTo("allowed");
      assertThat(gateway.verdict("two", "steady", "tin", two.credentials())).endsWith(WRONG_TIER);
      assertThat(stuck)
          .allSatisfy(
              answer ->
                  assertThat(Endpoint.verdict(Endpoint.responseOf(answer.join())))
                      .startsWith("503 "));
      assertThat(gateway.admin("/readyz").statusCode()).isEqualTo(200);
      proxy.heal();
      await()
          .atMost(Jar.TIMEOUT)
          .untilAsserted(() -> assertThat(verdictOfOne(namespace, "tin")).endsWith(WRONG_TIER));
      await()
          .atMost(Jar.TIMEOUT)
          .untilAsserted(() -> assertThat(cacheStatesOfOne()).containsOnly("synced"));
    }
  }

  @Test
  void largeBodiesWaitForTheirLookupsSideBySide() throws IOException {
    configure(one.api().admin().kubeconfig(proxy), "");
    try (Jar jar = Jar.serve(workspace)) {
      gateway = jar.endpoint(workspace);
      proxy.blackHole();
      List<CompletableFuture<HttpResponse<String>>> answers = new ArrayList<>();
      long mostAtOnce = 0;
      for (int i = 0; i < 12; i++) {
        String namespace = "unheard-of-" + i;
        String review =
            Strings.padEnd(Reviews.review(Reviews.request(namespace, "gold")), 600_000, ' ');
        answers.add(
            gateway.postLater("/clusters/one/validate?timeout=3s", review, one.credentials()));
        await()
            .pollInterval(Duration.ofMillis(10))
            .until(
                () ->
                    proxy.requests().stream().anyMatch(sent -> sent.target().endsWith(namespace)));
        mostAtOnce = Math.max(mostAtOnce, answers.stream().filter(each -> !each.isDone()).count());
      }
      assertThat(mostAtOnce).isGreaterThan(3);
      assertThat(answers)
          .map(answer -> Endpoint.verdict(Endpoint.responseOf(answer.join())))
          .allMatch(verdict -> verdict.startsWith("503 namespace \"unheard-of-"));
      assertThat(jar.err()).doesNotContain(FAULTS);
    }
  }

  @Test
  void theDeadlineCutsALookupShortAndIgnoreLetsTheRequestThrough() throws IOException {
    serve(one.api().admin().kubeconfig(proxy), "failurePolicy: Ignore");
    proxy.blackHole();
    Value response =
        Endpoint.responseOf(
            gateway.post(
                "/clusters/one/validate?timeout=1s",
                Reviews.review(Reviews.request("unheard-of", "gold")),
                one.credentials()));
    assertThat(Endpoint.verdict(response)).isEqualTo("allowed");
    assertThat(response.at("warnings").items())
        .hasSize(2)
        .allMatch(warning -> warning.text().endsWith("the request's deadline passed"));
  }

  @Test
  void aLabelIsNotServedPastMaxStalenessFromASilentWatch()
      throws IOException, InterruptedException {
    Duration maxStaleness = Duration.ofSeconds(4);
    one.guardedNamespace("silent", "gold");
    serve(one.api().admin().kubeconfig(proxy), "maxStaleness: " + maxStaleness.toSeconds() + "s");
    assertThat(verdictOfOne("silent", "tin")).endsWith(WRONG_TIER);
    proxy.silenceWatches();
    one.namespace("silent", false);
    Thread.sleep(maxStaleness.toMillis());
    assertThat(verdictOfOne("silent", "tin")).isEqualTo("allowed");
    await()
        .atMost(Jar.TIMEOUT)
        .until(
            () ->
                proxy.openWatches() == 2 && cacheStatesOfOne().equals(List.of("synced", "synced")));
    assertThat(verdictOfOne("silent", "tin")).isEqualTo("allowed");
  }
}
