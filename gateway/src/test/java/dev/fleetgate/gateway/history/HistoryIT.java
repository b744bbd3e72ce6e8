package dev.fleetgate.gateway.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.testing.Databases;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Postgres;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Gateways write their history, and {@code report} and the API read it. */
class HistoryIT {
  private static final String POLICY =
      Workspace.onCreate(
          "tier",
          "pods",
          "validations: [{expression: \"object.metadata.labels.tier == 'gold'\", message: not gold}]",
          "");
  private static final String MISSING_NAMESPACE =
      "{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: gone, labels: {tier: tin}}}";

  @TempDir static Path shared;
  private static Postgres server;

  @TempDir Path folder;
  private Workspace workspace;

  @BeforeEach
  void writePolicy() {
    workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", POLICY);
  }

  /** Started on first use, so that the tests of SQLite need no program. */
  private static Postgres server() throws Exception {
    if (server == null) {
      Identity authority = Identity.authority("databases");
      Identity identity = authority.server("CN=postgres");
      Files.writeString(shared.resolve("ca.crt"), authority.pem());
      server =
          new Postgres(
              Map.of("server.crt", identity.pem(), "server.key", identity.keyPem()), "ssl=on");
    }
    return server;
  }

  @AfterAll
  static void stopServer() throws IOException {
    if (server != null) {
      server.close();
    }
  }

  private static String onPostgres() throws Exception {
    return "{url: '%s', caFile: '%s'}"
        .formatted(server().url(server().newDatabase()), shared.resolve("ca.crt"));
  }

  private Path configure(String name, String history, String more) {
    return workspace.write(
        name + ".yaml",
        """
        version: 1
        stateDir: %s
        admission: {port: 0}
        admin: {port: 0}
        audit: {interval: 1s, examples: 1}
        history: %s
        policySets: [{name: all, path: policies}]
        clusters:
          - {name: one, snapshot: one.yaml, auth: none, labels: {shard: a}}
        %s
        """
            .formatted(name.equals("fleetgate") ? "kept" : name, history, more));
  }

  /** Replaces the file at once, as an audit may be reading it. */
  private void snapshot(String cluster, String... badPods) throws IOException {
    String pods =
        Stream.of(badPods)
            .map(
                name ->
                    "---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: shop, labels: {tier: tin}}}\n"
                        .formatted(name))
            .collect(Collectors.joining());
    Disk.replace(
        folder.resolve(cluster + ".yaml"), (Workspace.shop("gold") + pods).getBytes(UTF_8));
  }

  private static Value report(Path config, Object... options) {
    Object[] all = Stream.concat(Stream.of("-o", "json"), Stream.of(options)).toArray();
    return Json.parse(Ran.command("report", config, all).expect(0).out());
  }

  /** The named fields of each row. A time shows only as "time", and a missing field as "-". */
  private static List<String> rows(Value report, String section, String... fields) {
    return report.at(section).items().stream()
        .map(
            row ->
                Stream.of(fields)
                    .map(field -> cell(row.at(field)))
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  private static String cell(Value value) {
    return value.isNull()
        ? "-"
        : Json.text(value).replace("\"", "").replaceFirst("^\\d{4}-.*Z$", "time");
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Jar.TIMEOUT).pollInterval(Duration.ofMillis(500)).untilAsserted(assertion);
  }

  private void exempt(Instant expires) {
    workspace.write(
        "policies/exemption.yaml",
        "{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: legacy}, spec: {policies: [tier], names: [web], reason: old, owner: data, expires: '%s'}}"
            .formatted(expires));
  }

  @ParameterizedTest
  @EnumSource
  void aMendedViolationAndAnExpiredExemptionSurviveAKill(Databases kind) throws Exception {
    Path config = configure("fleetgate", kind == Databases.SQLITE ? "{}" : onPostgres(), "");
    snapshot("one", "mended", "standing", "web");
    exempt(Instant.now().plus(Duration.ofDays(1)));
    // The library of SQLite must find another place, as it must if this folder is noexec.
    List<String> options =
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dorg.sqlite.tmpdir=" + folder.resolve("missing"));
    try (Jar killed = new Jar(folder, options, "serve", "--config", config.toString())) {
      Endpoint endpoint = killed.endpoint(workspace);
      assertThat(
              List.of(
                  endpoint.verdict("one", "shop", "tin"), endpoint.verdict("one", "shop", "tin")))
          .containsOnly("allowed");
      eventually(
          () ->
              assertThat(rows(report(config), "violations", "name"))
                  .containsExactly("mended", "standing"));
      assertThat(Json.parse(endpoint.admin("/api/v1/decisions").body()).at("decisions").items())
          .hasSize(2);

      snapshot("one", "standing", "web");
      exempt(Instant.now().plusSeconds(1));
      eventually(
          () ->
              assertThat(rows(report(config), "violations", "name", "resolved"))
                  .containsExactly("mended time", "standing -", "web -"));
      assertThat(endpoint.verdict("one", "shop", "tin")).contains("not gold");
      eventually(
          () ->
              assertThat(rows(report(config), "policies", "effect", "hits"))
                  .containsExactly("deny 1", "exempted 2"));
      assertThat(report(config).at("gaps").items()).isEmpty();
    }
    assertKeptAfterARestart(config, report(config));
  }

  private static void assertKeptAfterARestart(Path config, Value beforeRestart) throws Exception {
    try (Gateway restarted = Gateway.start(config)) {
      eventually(
          () ->
              assertThat(rows(report(config), "gaps", "cluster", "type", "ongoing"))
                  .containsExactly("one gateway_lost false"));
      Value report = report(config);
      assertThat(report.at("violations")).isEqualTo(beforeRestart.at("violations"));
      assertThat(
              rows(
                  report,
                  "violations",
                  "cluster",
                  "set",
                  "policy",
                  "action",
                  "kind",
                  "namespace",
                  "name",
                  "firstSeen",
                  "resolved"))
          .startsWith("one all tier/tier deny Pod shop mended time time");
      assertThat(
              rows(
                  report,
                  "exemptions",
                  "set",
                  "name",
                  "reason",
                  "owner",
                  "expires",
                  "expired",
                  "hits",
                  "auditHits"))
          .containsExactly("all legacy old data time true 2 1");
      assertThat(rows(report, "exemptions", "scope")).containsExactly("{names:[web]}");
      assertThat(Ran.command("report", config, "--owner", "data").expect(0).out())
          .contains(
              "one  deny  all:tier/tier  Pod shop/web  first seen",
              "all:legacy  hits: 2, in audits: 1",
              "a gateway was killed")
          .doesNotContain("standing");
      assertThat(Endpoint.of(restarted).metric("fleetgate_history_up")).isEqualTo(1);
    }
  }

  @Test
  void twoShardsOnOnePostgresGiveOneReport() throws Exception {
    String history = onPostgres();
    String two = "  - {name: two, snapshot: two.yaml, auth: none, labels: {shard: b}}\n";
    Path first = configure("a", history, two + "shard: {matchLabels: {shard: a}}");
    Path second = configure("b", history, two + "shard: {matchLabels: {shard: b}}");
    snapshot("one", "a1", "a2", "a3");
    snapshot("two", "b1", "b2");
    try (Gateway a = Gateway.start(first);
        Gateway b = Gateway.start(second)) {
      Endpoint.of(a).verdict("one", "shop", "tin");
      Endpoint api = Endpoint.of(b);
      api.verdict("two", "shop", "tin");
      List<String> all = List.of("one a1", "one a2", "one a3", "two b1", "two b2");
      eventually(
          () -> assertThat(rows(report(first), "violations", "cluster", "name")).isEqualTo(all));
      eventually(
          () ->
              assertThat(rows(report(second), "policies", "effect", "hits"))
                  .containsExactly("deny 2"));
      assertThat(rows(report(first, "--cluster", "two"), "violations", "name"))
          .containsExactly("b1", "b2");

      List<String> paged = new ArrayList<>();
      String next = "";
      do {
        Value page =
            Json.parse(api.admin("/api/v1/history/violations?limit=2&continue=" + next).body());
        paged.addAll(rows(page, "violations", "cluster", "name"));
        next = page.at("continue").text();
      } while (!next.isEmpty());
      assertThat(paged).isEqualTo(all);
      assertThat(api.admin("/api/v1/history/export?format=csv").body())
          .isEqualTo(Ran.command("report", first, "-o", "csv").expect(0).out())
          .hasLineCount(6);
      assertThat(
              rows(
                  Json.parse(api.admin("/api/v1/history/export").body()),
                  "violations",
                  "cluster",
                  "name"))
          .isEqualTo(all);
      assertThat(rows(Json.parse(api.admin("/api/v1/history/trend").body()), "points", "open"))
          .hasSize(31)
          .endsWith("5");
      for (String bad :
          List.of(
              "violations?cluster=tow",
              "gaps?continue=x",
              "export?format=xml",
              "trend?from=2000-01-01",
              "audits?form=1")) {
        assertThat(api.admin("/api/v1/history/" + bad).statusCode()).as(bad).isEqualTo(400);
      }
    }
  }

  @Test
  void verdictsGoOnWhilePostgresIsStoppedAndTheGapIsReported() throws Exception {
    Path config = configure("fleetgate", onPostgres(), "");
    snapshot("one");
    try (Gateway gateway = Gateway.start(config)) {
      Endpoint endpoint = Endpoint.of(gateway);
      AtomicInteger denied = new AtomicInteger();
      AtomicBoolean loading = new AtomicBoolean(true);
      CompletableFuture<Void> load =
          CompletableFuture.runAsync(
              () -> {
                while (loading.get()) {
                  assertThat(endpoint.verdict("one", "shop", "tin")).contains("not gold");
                  denied.incrementAndGet();
                  Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
                }
              });
      eventually(() -> assertThat(report(config).at("policies").items()).isNotEmpty());
      server.stop();
      try {
        eventually(() -> assertThat(endpoint.metric("fleetgate_history_up")).isZero());
        int before = denied.get();
        snapshot("one", "meanwhile");
        eventually(
            () -> assertThat(endpoint.admin("/api/v1/violations").body()).contains("meanwhile"));
        eventually(() -> assertThat(denied.get()).isGreaterThan(before + 20));
        assertThat(endpoint.admin("/readyz").statusCode()).isEqualTo(200);
        assertThat(endpoint.admin("/api/v1/history/gaps").statusCode()).isEqualTo(503);
        assertThat(Ran.command("report", config).expect(2).err())
            .contains("cannot read the history: postgresql://127.0.0.1");
      } finally {
        server.resume();
        loading.set(false);
      }
      load.get();

      eventually(
          () ->
              assertThat(rows(report(config), "policies", "hits"))
                  .containsExactly(denied.toString()));
      eventually(
          () ->
              assertThat(rows(report(config), "gaps", "cluster", "type"))
                  .containsExactly("one database_down"));
      assertThat(rows(report(config), "violations", "name")).containsExactly("meanwhile");
    }
  }

  @Test
  void anObjectThatCannotBeJudgedStaysOpenWhileItsNeighbourIsResolved() throws Exception {
    Path config = configure("fleetgate", "{}", "");
    String hidden = "---\n" + MISSING_NAMESPACE.formatted("hidden") + "\n";
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write(
        "one.yaml",
        Workspace.shop("gold").replace("shop", "gone")
            + hidden
            + hidden.replace("hidden", "deleted"));
    try (Gateway gateway = Gateway.start(config)) {
      eventually(() -> assertThat(report(config).at("violations").items()).hasSize(2));
      Disk.replace(folder.resolve("one.yaml"), hidden.getBytes(UTF_8));
      eventually(
          () ->
              assertThat(rows(report(config), "violations", "name", "resolved"))
                  .containsExactly("deleted time", "hidden -"));
      assertThat(Endpoint.of(gateway).admin("/api/v1/history/gaps").body())
          .contains("Pod gone/hidden could not be judged");
    }
  }

  @Test
  void aReplicaWithoutPostgresReportsThatItsPeersPartIsMissing() throws Exception {
    snapshot("one", "web");
    try (ServerSocket peer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String url = "http://127.0.0.1:" + peer.getLocalPort();
      Path config = configure("fleetgate", "{}", "replicas: {peers: ['" + url + "']}");
      try (Gateway gateway = Gateway.start(config)) {
        eventually(
            () ->
                assertThat(
                        rows(
                            Json.parse(Endpoint.of(gateway).admin("/api/v1/history/gaps").body()),
                            "gaps",
                            "type",
                            "ongoing"))
                    .containsExactly("other_replicas true"));
      }
    }
  }

  @Test
  void doctorTrustsOnlyTheServerThatTheCaVouchesFor() throws Exception {
    snapshot("one");
    String trusted = onPostgres();
    assertThat(Ran.command("doctor", configure("good", trusted, "")).expect(0).out())
        .contains("history database: ok");
    Path other = workspace.write("other.crt", Identity.authority("other").pem());
    for (String history :
        List.of(
            trusted.replace(shared.resolve("ca.crt").toString(), other.toString()),
            trusted.replace("127.0.0.1", "localhost"),
            "{url: '" + server.url("postgres") + "?sslmode=verify-full'}")) {
      assertThat(Ran.command("doctor", configure("bad", history, "")).expect(1).out())
          .containsPattern("history database: FAILED .*(certification path|could not be verified)");
    }
  }
}
