package dev.fleetgate.gateway.admin.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Postgres;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds each page's figures against what was sent and what the commands print, with two replicas
 * behind a path prefix. {@link ConsoleIT} runs it, in its own browser.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@SuppressWarnings("NullAway.Init") // JUnit runs start first.
abstract class ConsoleFigures {
  private static final String TOKEN = "figures-test-token-0123456789abcdef";
  private static final String POLICIES =
      """
      apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: labels}
      spec:
        rules:
          - name: gold
            match: {any: [{resources: {kinds: [Pod], names: ['*']}}]}
            validate: {failureAction: Enforce, message: not gold, pattern: {metadata: {labels: {tier: gold}}}}
      ---
      apiVersion: kyverno.io/v2
      kind: PolicyException
      metadata: {name: legacy, annotations: {fleetgate.dev/owner: data}}
      spec:
        exceptions: [{policyName: labels, ruleNames: [gold]}]
        match: {any: [{resources: {kinds: [Pod], names: [legacy]}}]}
      ---
      apiVersion: policies.kyverno.io/v1
      kind: PolicyException
      metadata: {name: images}
      spec: {policyRefs: [{kind: ValidatingPolicy, name: registry}], images: ['example.com/old:1']}
      ---
      apiVersion: fleetgate.dev/v1
      kind: Exemption
      metadata: {name: idle}
      spec: {policies: [labels], namespaces: [old], reason: Unused}
      """
          + Workspace.onCreate(
              "a-name", "pods", "validations: [{expression: object.metadata.name != 'bad'}]", "");

  private final Browser browser;
  private final List<Gateway> replicas = new ArrayList<>();
  private Workspace workspace;
  private Postgres postgres;
  private PrefixProxy proxy;
  private String database;

  ConsoleFigures(Browser browser) {
    this.browser = browser;
  }

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    workspace = new Workspace(folder);
    workspace.write("admin.token", TOKEN);
    workspace.write("policies/all.yaml", POLICIES);
    workspace.write("east.yaml", snapshot(60));
    workspace.write("west.yaml", snapshot(3));
    proxy = new PrefixProxy();
    postgres = new Postgres(Map.of());
    database = "history: {url: '%s'}".formatted(postgres.url(postgres.newDatabase()));
    startReplicas(database);
    for (int i = 0; i < 7; i++) {
      send(i % 2, "east", "web-" + i, "tin");
    }
    send(0, "east", "bad", "gold");
    send(0, "east", "legacy", "tin");
    send(1, "east", "legacy", "tin");
    send(1, "east", "fine", "gold");
    send(0, "west", "web", "tin");
    send(1, "west", "web", "tin");
    await()
        .atMost(Jar.TIMEOUT)
        .untilAsserted(
            () -> {
              assertThat(report("policies", "policy", "effect", "hits"))
                  .containsExactly(
                      "a-name/a-name deny 1",
                      "labels/gold deny 7",
                      "labels/gold exempted 2",
                      "labels/gold observed_deny 2");
              assertThat(report("violations", "name")).hasSize(63);
            });
    browser.open(proxy.url().replace("//", "//operator:" + TOKEN + "@"));
    browser.shows("#connection", "Connected");
    // These logs still have the entries of the tests before.
    browser.requests();
    browser.consoleErrors();
  }

  private static String snapshot(int violations) {
    String pod = "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d, namespace: shop}}\n";
    return Workspace.shop("gold")
        + IntStream.range(0, violations).mapToObj(pod::formatted).collect(Collectors.joining());
  }

  private void startReplicas(String more) throws Exception {
    stopReplicas();
    List<Integer> ports = List.of(freePort(), freePort());
    for (int i = 0; i < 2; i++) {
      String config =
          """
          version: 1
          stateDir: kept%d
          admission: {port: 0}
          admin: {port: %d, tokenFile: admin.token}
          replicas: {peers: ['http://127.0.0.1:%d']}
          audit: {interval: 1h}
          policySets: [{name: all, path: policies}]
          clusters:
            - {name: east, snapshot: east.yaml, auth: none}
            - {name: west, snapshot: west.yaml, auth: none, observe: true}
          """
              .formatted(i, ports.get(i), ports.get(1 - i));
      replicas.add(Gateway.start(workspace.write("replica" + i + ".yaml", config + more)));
    }
    proxy.forwardTo(ports.get(0), UnaryOperator.identity());
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private void stopReplicas() {
    replicas.forEach(Gateway::close);
    replicas.clear();
  }

  @AfterAll
  void stop() throws IOException {
    try (PrefixProxy listening = proxy;
        Postgres running = postgres) {
      stopReplicas();
    }
  }

  @AfterEach
  void nothingLeftThePrefix() {
    browser.open("about:blank");
    assertThat(browser.requests())
        .allMatch(url -> url.startsWith(proxy.url()) || url.matches("(about|data):.*"));
  }

  private void send(int replica, String cluster, String name, String tier) {
    Endpoint.of(replicas.get(replica))
        .validate(
            cluster,
            Reviews.request("shop", tier)
                .with("name", new StringValue(name))
                .with("object", Json.parse(Reviews.pod(name, tier))));
  }

  private void open(String view) {
    browser.open(proxy.url() + "#/" + view);
  }

  private String command(int status, String name, Object... arguments) {
    return Ran.command(name, workspace.folder().resolve("replica0.yaml"), arguments)
        .expect(status)
        .out();
  }

  private List<String> report(String section, String... fields) {
    return Json.parse(command(0, "report", "-o", "json")).at(section).items().stream()
        .map(row -> Stream.of(fields).map(row::at).map(ConsoleFigures::text))
        .map(texts -> texts.collect(Collectors.joining(" ")))
        .toList();
  }

  private static String text(Value value) {
    return value instanceof StringValue ? value.text() : Json.text(value);
  }

  @Test
  void theFleetAndAClusterCountWhatBothReplicasWereSent() {
    open("fleet");
    browser.shows(".tiles", "2 of 2", "13 since", "8 since", "and 2 only observed");
    // The page keeps one answer for all views, so only the way between them may be repeated.
    await()
        .atMost(Jar.TIMEOUT)
        .untilAsserted(
            () -> {
              browser.visit("#/fleet");
              browser.shows("[data-key=east]", "east");
              List<String> rates = browser.texts("[data-key=east] .trend");
              browser.follow("east");
              browser.shows(".tiles", "Health", "11 since", "8 since");
              assertThat(browser.texts(".tiles dt + dd").subList(1, 3)).isEqualTo(rates);
            });
  }

  @Test
  void whatAKyvernoErrorSaysFindsItsDecisions() {
    open("decisions?verdict=denied");
    browser.shows("#feed", "8 decisions", "newest first");
    browser.visit("#/decisions?name=Pod/shop/web-3&policy=labels:");
    browser.lists("tbody th", "shop/web-3");
    browser.follow("shop/web-3");
    browser.shows("#content", "Denied", "labels/gold", "labels.tier = \"tin\"", "as it was then");
  }

  @Test
  void policiesSortByDenialsAndEachNumberLeadsToAsManyDecisions() {
    open("policies?q=/gold");
    browser.lists("tbody td:nth-child(n+5)", "7\n2 observed", "0", "0", "0", "0", "2", "0");
    browser.visit("#/policies?order=denials");
    browser.lists("tbody tr:nth-child(-n+2) th", "labels/gold", "a-name/a-name");
    browser.follow("7");
    browser.shows("#feed", "7 decisions");
  }

  @Test
  void theAuditIsTheCommandsAndLeadsToEveryViolation() {
    String[] totals =
        Json.parse(command(1, "audit", "--output", "json")).at("clusters").items().stream()
            .map(cluster -> text(cluster.at("totalViolations")))
            .toArray(String[]::new);
    assertThat(totals).containsExactly("60", "3");
    open("audit?policy=labels");
    browser.lists(".grid tbody td:nth-child(3)", totals);
    browser.follow("List every violation of labels");
    browser.shows("#list", "1–50 of 63");
    browser.back();
    browser.follow("east");
    browser.shows("#content", "These are 20 of 60 violations");
    browser.follow("List them all");
    browser.shows("#list", "1–50 of 60");
  }

  @Test
  void objectsInVanishedNamespacesAreMentioned() {
    int port = replicas.get(0).adminPort();
    // Only a real cluster has such objects, and AuditIT counts them there.
    proxy.forwardTo(port, body -> body.replaceAll("\"orphans\" ?: ?0", "\"orphans\": 4"));
    try {
      open("audit");
      browser.shows(".grid [data-key=east]", "4 objects left out");
      browser.follow("east");
      browser.shows("#content", "4 objects were left out", "namespace no longer exists");
    } finally {
      proxy.forwardTo(port, UnaryOperator.identity());
    }
  }

  @Test
  void theHistoryPagesThroughWhatReportPrints() {
    List<String> objects =
        report("violations", "name").stream().map(name -> "Pod shop/" + name).toList();
    open("history?period=24h");
    browser.shows("#content", "The history begins at", "Violations", "63", "Standing", "63");
    assertThat(browser.all(".chart rect.unrecorded").size()).isGreaterThan(40);
    browser.lists("#list tbody th", objects.subList(0, 50).toArray(String[]::new));
    browser.follow("Next");
    browser.lists("#list tbody th", objects.subList(50, 63).toArray(String[]::new));
    browser.open(browser.url());
    browser.shows("#list", "51–63 of 63");
    browser.follow("Hits");
    browser.lists("#list td.number", report("policies", "hits").toArray(String[]::new));
    browser.follow("Revisions");
    browser.shows("#list tbody", "east", "enforce", "in force", "west", "observe");
    browser.visit("#/history?list=exemptions&owner=data");
    browser.lists("#list td.number", "2", "0");
    browser.shows("#list tbody", "legacy", "match", "Pod");
    browser.visit("#/history?from=2020-01-01&to=2020-01-31");
    browser.shows("#content", "says nothing about the time before", "1 Feb 2020");
    assertThat(browser.all(".tiles")).isEmpty();
  }

  @Test
  void aDownloadIsWhatReportPrints() throws IOException {
    open("history?cluster=west");
    browser.follow("This list as CSV");
    assertThat(browser.downloaded("fleetgate-report.csv"))
        .hasLineCount(4)
        .isEqualTo(command(0, "report", "-o", "csv", "--section=violations", "--cluster=west"));
  }

  @Test
  @Order(Integer.MAX_VALUE - 2)
  void hitsOutlastARestart() throws Exception {
    startReplicas(database);
    open("exemptions?q=legacy");
    browser.shows("#content", "when the history begins", "match", "\"names\":[\"legacy\"]");
    browser.lists("tbody td.number", "2", "0");
    browser.visit("#/exemptions?only=unused");
    browser.shows("#content", "1 exemption", "idle");
    browser.visit("#/exemptions?q=example.com/old");
    browser.lists("tbody td.number", "not counted", "0");
    browser.visit("#/exemptions?only=unused&hits=start");
    browser.shows("#content", "since each replica started", "2 exemptions");
    browser.visit("#/history?list=gaps");
    browser.shows("#list tbody", "east", "no gateway served the cluster");
  }

  @Test
  @Order(Integer.MAX_VALUE - 1)
  void aDatabaseThatIsDownIsNamedAndHitsFallBack() throws IOException {
    postgres.stop();
    send(1, "east", "web", "tin");
    open("history");
    browser.shows("#content", "database is down", "nothing is known about this period");
    assertThat(browser.all(".tiles, table")).isEmpty();
    browser.visit("#/policies?q=/gold");
    browser.shows("#content", "earlier hits are missing", "since each replica started");
    browser.lists("tbody td:nth-child(5)", "1");
    assertThat(browser.consoleErrors()).allMatch(error -> error.contains("/api/v1/history/"));
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aPartOfTheHistoryAndMissingRecordsGetANotice() throws Exception {
    stopReplicas();
    Path records = workspace.folder().resolve("kept1/decisions");
    Files.move(records, records.resolveSibling("moved"));
    Files.writeString(records, "A file in the folder's place");
    startReplicas("decisions: {record: all, sample: 0.25}");
    send(1, "east", "legacy", "tin");
    await()
        .atMost(Jar.TIMEOUT)
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(report("exemptions", "name")).hasSize(3));
    open("decisions");
    browser.shows("#content", "Only 25% of the allowed requests", "1 record was dropped");
    browser.visit("#/history");
    browser.shows("#content", "This is the history of one state folder");
    browser.visit("#/exemptions?q=legacy");
    browser.shows("#content", "lacks the hits of replicas with other state folders");
    browser.lists("tbody td.number", "?", "0");
    browser.visit("#/exemptions?only=unused");
    browser.shows("#content", "1 exemption", "idle");
  }
}
