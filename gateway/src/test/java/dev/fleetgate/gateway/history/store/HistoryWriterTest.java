package dev.fleetgate.gateway.history.store;

import static dev.fleetgate.gateway.history.store.StoredHistory.denial;
import static dev.fleetgate.gateway.history.store.StoredHistory.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.config.HistorySettings;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseHealth;
import dev.fleetgate.gateway.history.report.ReportSection;
import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import dev.fleetgate.gateway.testing.Jar;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryWriterTest {
  @TempDir Path folder;
  private final List<LostWrite> lost = new CopyOnWriteArrayList<>();
  private final Set<Span> holding =
      Set.of(Span.of(SpanType.SERVED, "prod"), Span.of(SpanType.AUDITED, "prod"));

  private HistoryWriter start(Database database) {
    InstantSource clock = InstantSource.system();
    HistoryWriter writer =
        new HistoryWriter(
            database,
            GatewayRun.start("gate", "host", Instant.now()),
            new HourlyHits(clock),
            Duration.ofDays(1),
            clock,
            40_000,
            lost::add);
    writer.update(holding, true);
    writer.start();
    return writer;
  }

  private static void audit(HistoryWriter writer, String pod) {
    writer.addAudit(
        StoredHistory.result("prod", Instant.now(), ClusterAudit.Coverage.COMPLETE),
        Set.of(),
        StoredHistory.spool(List.of(denial(pod(pod), "bad"))));
  }

  private List<String> stored(ReportSection section, String fields) throws Exception {
    try (StoredHistory history = new StoredHistory(HistorySettings.DEFAULT, folder)) {
      long now = Duration.between(StoredHistory.START, Instant.now()).toMinutes() + 1;
      return StoredHistory.rows(history.reader(0, now, Map.of()), section, fields);
    }
  }

  @Test
  void whileTheDatabaseIsDownWritesQueueWithinABoundAndTheRestIsAGap() throws Exception {
    Path obstacle = Files.writeString(folder.resolve("history"), "");
    Database database = Database.open(HistorySettings.DEFAULT, folder);
    try (HistoryWriter writer = start(database)) {
      await().until(() -> database.health().state() == DatabaseHealth.State.DOWN);
      List.of("first", "second", "third", "fourth").forEach(pod -> audit(writer, pod));
      assertThat(lost).containsExactly(LostWrite.AUDIT, LostWrite.AUDIT);
      Files.delete(obstacle);
      await().atMost(Jar.TIMEOUT).until(() -> database.health().state() == DatabaseHealth.State.UP);
    }
    assertThat(stored(ReportSection.VIOLATIONS, "name resolution"))
        .containsExactly("first cleared", "second -");
    assertThat(stored(ReportSection.GAPS, "type"))
        .containsExactly("database_down", "writes_lost", "no_gateway");
  }

  @Test
  void aDatabaseThatIsReplacedLearnsAgainWhatHolds() throws Exception {
    Database database = Database.open(HistorySettings.DEFAULT, folder);
    try (HistoryWriter writer = start(database)) {
      await().atMost(Jar.TIMEOUT).until(() -> writer.queuedWrites() == 0);
      Files.move(folder.resolve("history"), folder.resolve("aside"));
      audit(writer, "web");
      await().atMost(Jar.TIMEOUT).until(() -> writer.queuedWrites() == 0);
      writer.update(holding, true);
    }
    assertThat(stored(ReportSection.VIOLATIONS, "name untracked")).containsExactly("web -");
    assertThat(stored(ReportSection.GAPS, "type")).endsWith("no_gateway");
  }

  @Test
  void whatADatabaseLosesByARestoreIsAGap() throws Exception {
    Database database = Database.open(HistorySettings.DEFAULT, folder);
    try (HistoryWriter writer = start(database)) {
      audit(writer, "kept");
      await().atMost(Jar.TIMEOUT).until(() -> writer.queuedWrites() == 0);
      Path backup = Files.createDirectory(folder.resolve("backup"));
      try (Connection connection =
              DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("history/history.db"));
          Statement statement = connection.createStatement()) {
        statement.execute("VACUUM INTO '" + backup.resolve("history.db") + "'");
      }
      audit(writer, "lost");
      await().atMost(Jar.TIMEOUT).until(() -> writer.queuedWrites() == 0);
      Files.move(folder.resolve("history"), folder.resolve("aside"));
      Files.move(backup, folder.resolve("history"));

      audit(writer, "kept");
      await().atMost(Jar.TIMEOUT).until(() -> writer.queuedWrites() == 0);
      writer.update(holding, true);
    }

    assertThat(stored(ReportSection.VIOLATIONS, "name untracked")).containsExactly("kept -");
    assertThat(stored(ReportSection.GAPS, "type ongoing"))
        .containsExactly("no_gateway false", "no_gateway true");
  }
}
