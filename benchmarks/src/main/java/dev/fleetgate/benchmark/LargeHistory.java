package dev.fleetgate.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fleetgate.gateway.config.HistorySettings;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A gateway audits many clusters into SQLite, twice, and {@code report} then reads it all. */
final class LargeHistory {
  private static final int CLUSTERS =
      Integer.parseInt(System.getenv().getOrDefault("HISTORY_CLUSTERS", "1000"));
  private static final int PODS = 100;
  private static final int POLICIES = 10;
  private static final long VIOLATIONS = (long) CLUSTERS * PODS * POLICIES;
  private static final Duration TIMEOUT = Duration.ofMinutes(20);

  private LargeHistory() {}

  static void measure(Report report) throws IOException {
    Workspace workspace = new Workspace(Files.createTempDirectory("fleetgate-benchmark"));
    try (Database database =
        Database.openExisting(HistorySettings.DEFAULT, workspace.folder().resolve("kept"))) {
      configure(workspace);
      auditTwice(workspace, database, report);
      readAll(workspace, report);
    } catch (DatabaseException error) {
      throw new IOException(error);
    } finally {
      MoreFiles.deleteRecursively(workspace.folder(), RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static void configure(Workspace workspace) throws IOException {
    for (int i = 0; i < POLICIES; i++) {
      String check =
          "validations: [{expression: \"'label-%1$d' in object.metadata.labels\", messageExpression: \"object.metadata.name + ' needs the label label-%1$d'\"}]";
      workspace.write(
          "policies/" + i + ".yaml",
          Workspace.onCreate("label-" + i, "pods", check.formatted(i), ""));
    }
    String pod =
        "---\n{apiVersion: v1, kind: Pod, metadata: {name: checkout-5d8f7c9b6-%05d, namespace: shop, labels: {app: checkout}}}\n";
    workspace.write(
        "pods.yaml",
        Workspace.shop("gold")
            + IntStream.range(0, PODS).mapToObj(pod::formatted).collect(Collectors.joining()));
    Path config =
        workspace.configure(
            IntStream.range(0, CLUSTERS)
                .mapToObj("{name: c%d, snapshot: pods.yaml, auth: none}"::formatted)
                .toArray(String[]::new));
    Files.writeString(
        config,
        "audit: {interval: 1s, clustersAtOnce: 32, examples: 0}",
        StandardOpenOption.APPEND);
  }

  private static void auditTwice(Workspace workspace, Database database, Report report)
      throws IOException, DatabaseException {
    try (Jar gateway =
        new Jar(workspace.folder(), Bench.ONE_GIBIBYTE, "serve", "--config", "fleetgate.yaml")) {
      gateway.endpoint(workspace);
      awaitAudits(database, 1);
      long rows = rows(database);
      assertThat(number(database, "SELECT count(*) FROM violations")).isEqualTo(VIOLATIONS);
      awaitAudits(database, number(database, "SELECT max(audits) FROM audits") + 1);
      long added = rows(database) - rows;
      gateway.terminate();
      assertThat(gateway.exitStatus()).isZero();
      report.target(
          Report.text(
              "Rows that an unchanged audit adds, with %,d violations in %,d clusters",
              VIOLATIONS, CLUSTERS),
          "0",
          added == 0,
          "%d; the database has %,d MiB",
          added,
          Files.size(Path.of(database.toString())) >> 20);
    }
  }

  /** Until each cluster has had so many. */
  private static void awaitAudits(Database database, long count) {
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofMillis(500))
        .ignoreException(DatabaseException.class)
        .until(
            () ->
                number(database, "SELECT count(*) FROM audits WHERE audits >= " + count)
                    == CLUSTERS);
  }

  private static long rows(Database database) throws DatabaseException {
    long rows = 0;
    for (String table :
        List.of(
            "violations", "audits", "spans", "clusters", "policy_hits", "exemption_hits", "runs")) {
      rows += number(database, "SELECT count(*) FROM " + table);
    }
    return rows;
  }

  private static long number(Database database, String query) throws DatabaseException {
    return database.read(TIMEOUT, sql -> sql.number(query));
  }

  /** The report is counted as it arrives, as it is larger than the heap of either process. */
  private static void readAll(Workspace workspace, Report report) throws IOException {
    Stopwatch time = Stopwatch.createStarted();
    Process command =
        new ProcessBuilder(
                Bench.program("java"),
                "-Xmx256m",
                "-jar",
                Jar.BUILT.toAbsolutePath().toString(),
                "report",
                "--config",
                "fleetgate.yaml",
                "--output",
                "json")
            .directory(workspace.folder().toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    long listed;
    try (Stream<String> lines = command.inputReader(UTF_8).lines()) {
      listed = lines.filter(line -> line.contains("\"firstSeen\"")).count();
    }
    report.target(
        "A month's report as JSON, in a heap of 256 MiB",
        "all violations",
        command.onExit().join().exitValue() == 0 && listed == VIOLATIONS,
        "%,d in %.1f s",
        listed,
        time.elapsed().toMillis() / 1e3);
  }
}
