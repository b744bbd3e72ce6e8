package dev.fleetgate.gateway.admin;

import static dev.fleetgate.gateway.admin.Client.column;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One replica's routes. */
@SuppressWarnings("NullAway.Init") // JUnit sets the fields.
class ApiRoutesTest {
  private static final String EXEMPTION =
      "{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: agents}, spec: {policies: [tier], names: [agent], reason: old, expires: 2999-01-01}}";

  @TempDir private Path folder;
  private Workspace workspace;
  private Path config;
  private Gateway gateway;
  private Client api;

  @BeforeEach
  void configure() throws Exception {
    workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("policies/exemption.yaml", EXEMPTION);
    workspace.write("one.yaml", Workspace.shop("gold"));
    config =
        Client.configure(
            workspace,
            "port: 0",
            """
            decisions: {record: all}
            clusters: [{name: one, snapshot: one.yaml, auth: none}, {name: two, snapshot: one.yaml, auth: none}]
            """);
    start();
  }

  private void start() throws Exception {
    gateway = Gateway.start(config);
    api = new Client(Endpoint.of(gateway));
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  private List<String> found(String query) {
    return column(api.get("decisions?" + query).at("decisions"), "uid");
  }

  @Test
  void findsDecisionsByEachCriterionAndCountsThem() {
    api.send("a", "web-1", "tin");
    api.send("b", "web-2", "gold");
    api.send("c", "agent", "tin");
    assertThat(found("cluster=one&namespace=shop&kind=Pod&user=velop"))
        .containsExactly("c", "b", "a");
    assertThat(found("name=eb-")).containsExactly("b", "a");
    assertThat(found("policy=tier/tier")).containsExactly("c", "a");
    assertThat(found("set=all")).containsExactly("c", "a");
    assertThat(found("set=al")).isEmpty();
    assertThat(found("uid=a&uid=b&verdict=allowed")).containsExactly("b");
    assertThat(found("cluster=two")).isEmpty();
    assertThat(found("since=" + api.get("decisions/b").at("recorded").text()))
        .containsExactly("c", "b");
    Value denial = api.get("decisions?verdict=denied").at("decisions");
    assertThat(column(denial, "effects")).containsExactly("[\"deny\"]");
    assertThat(column(denial, "message"))
        .singleElement()
        .asString()
        .endsWith("the tier must be gold");

    Value traffic = api.get("traffic?cluster=one");
    assertThat(column(traffic.at("clusters"), "name")).containsExactly("one");
    assertThat(Instant.parse(traffic.at("start").text()))
        .isBetween(Instant.now().minusSeconds(62 * 60), Instant.now().minusSeconds(59 * 60));
    assertThat(
            Stream.of("requests", "denials", "unavailable")
                .map(
                    series ->
                        traffic.at("total").at(series).items().stream()
                            .mapToLong(ReplicaReports::number)
                            .sum()))
        .containsExactly(3L, 1L, 0L);

    Value policies = api.get("policies");
    assertThat(policies.at("policies"))
        .isEqualTo(
            Json.parse(
                """
                [{"set": "all", "policy": "tier/tier", "mode": "enforce", "action": "deny", "role": "validator",
                  "clusters": 2, "observingClusters": 0,
                  "observed": {"deny": 0, "warn": 0, "mutate": 0, "audit": 0, "shadow": 0, "exempted": 0, "undetermined": 0},
                  "hits": {"deny": 1, "warn": 0, "mutate": 0, "audit": 0, "shadow": 0, "exempted": 1, "undetermined": 0}}]
                """));
    assertThat(
            Stream.of("name", "policies", "expires", "expired", "hits")
                .flatMap(member -> column(policies.at("exemptions"), member).stream()))
        .containsExactly("agents", "[\"tier\"]", "2999-01-01T00:00:00Z", "false", "1");
  }

  @Test
  void aPolicyThatReadASecretIsExplainedAsItWasRecorded() throws Exception {
    gateway.close();
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY.replace("ConfigMap", "Secret"));
    workspace.write("one.yaml", Workspace.shop("c2VzYW1l").replace("ConfigMap", "Secret"));
    start();
    api.send("a", "web", "tin");
    api.send("b", "web", "c2VzYW1l");
    Value denied = api.get("decisions/a");
    Value policies = denied.at("explanation").at("policies");
    assertThat(column(policies, "outcome")).containsExactly("deny");
    assertThat(column(policies, "findings"))
        .singleElement()
        .asString()
        .contains("tier.yaml", "\"line\":10");
    assertThat(Json.text(denied)).doesNotContain("c2VzYW1l");
    assertThat(column(api.get("decisions/b").at("explanation").at("policies"), "outcome"))
        .containsExactly("passed");
  }

  @Test
  void anyUidOpensItsNewestRecordAndOnlyWithTheToken() {
    for (String uid : List.of("a/b c+d?e#f%&;", "..", "../../../metrics", "größe\"😀")) {
      api.send(uid, "first", "tin");
      api.send(uid, "second", "tin");
      String route =
          "decisions/" + URLEncoder.encode(uid, UTF_8).replace("+", "%20").replace(".", "%2E");
      Value record = api.get(route);
      assertThat(List.of(record.at("uid").text(), record.at("name").text()))
          .containsExactly(uid, "second");
      assertThat(api.endpoint().admin("/api/v1/" + route).statusCode()).isEqualTo(401);
    }
    assertThat(api.call("decisions/other").statusCode()).isEqualTo(404);
  }

  @Test
  void aRecordIsExplainedByThePoliciesOfItsTimeAlsoAfterARestart() throws Exception {
    api.send("a", "web", "tin");
    Value explanation = api.get("decisions/a").at("explanation");
    assertThat(column(explanation.at("policies"), "outcome")).containsExactly("deny");

    gateway.close();
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY.replace(" == ", " != "));
    workspace.write("one.yaml", Workspace.shop("tin"));
    start();
    Path revision = folder.resolve("kept/decisions/revisions");
    Path aside = Files.move(revision, folder.resolve("aside"));
    Value orphan = api.get("decisions/a");
    assertThat(orphan.at("explanationError").text())
        .isEqualTo(
            "the policies of revision " + orphan.at("revision").text() + " are no longer kept");
    Files.move(aside, revision);
    assertThat(api.get("decisions/a").at("explanation")).isEqualTo(explanation);
  }

  @Test
  void hitsOutlastAReloadButNotTheirPolicy() throws IOException {
    String series = "fleetgate_policy_hits_total{effect=\"deny\",policy=\"%s\",set=\"all\"}";
    DoubleSupplier tier = () -> api.endpoint().metric(series.formatted("tier/tier"));
    api.send("a", "web", "tin");
    workspace.write("policies/more.yaml", Workspace.denyAll("no"));
    await().until(() -> api.endpoint().metric(series.formatted("deny/deny")) == 0);
    assertThat(tier.getAsDouble()).isEqualTo(1);
    Files.delete(folder.resolve("policies/tier.yaml"));
    await().until(() -> Double.isNaN(tier.getAsDouble()));
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    await().until(() -> tier.getAsDouble() == 0);
  }

  @Test
  void aBrokenEscapeIsRefusedWithItsCause() throws IOException {
    for (String route : List.of("decisions/%zz", "decisions?name=%zz")) {
      try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), gateway.adminPort())) {
        socket.setSoTimeout(30_000);
        String request = "GET /api/v1/%s HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n";
        socket.getOutputStream().write(request.formatted(route, Client.TOKEN).getBytes(UTF_8));
        assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
            .startsWith("HTTP/1.0 400")
            .endsWith("is malformed\n");
      }
    }
  }

  @Test
  void aQueryThatWouldMisleadIsRefused() {
    assertThat(
            List.of(
                "decisions?clustr=one",
                "decisions?verdict=deny",
                "decisions?effect=denied",
                "decisions?allowed=no",
                "decisions?route=validating",
                "decisions?until=today",
                "decisions/a?recorded=today",
                "decisions?limit=0",
                "decisions?limit=1001",
                "decisions?since=today",
                "decisions?since=%2B10000-01-01T00:00:00Z",
                "decisions?continue=x",
                "decisions?local=yes",
                "decisions/a?limit=1",
                "clusters?cluster=one",
                "traffic?cluster=three",
                "traffic?step=1",
                "policies?set=all"))
        .allSatisfy(route -> assertThat(api.call(route).statusCode()).as(route).isEqualTo(400));
  }
}
