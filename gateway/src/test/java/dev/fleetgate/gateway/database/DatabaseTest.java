package dev.fleetgate.gateway.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.gateway.config.HistorySettings;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.gateway.testing.Databases;
import dev.fleetgate.gateway.testing.Postgres;
import dev.fleetgate.policies.model.source.Problems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.sqlite.SQLiteDataSource;

class DatabaseTest {
  private static final Duration LIMIT = Duration.ofSeconds(60);
  private static final String ADD =
      "INSERT INTO clusters (name, gateway, first_served, last_violation) VALUES (?, '', 0, 0)";

  @TempDir Path folder;

  private static long clusters(Database database) throws DatabaseException {
    return database.read(LIMIT, sql -> sql.number("SELECT count(*) FROM clusters"));
  }

  @ParameterizedTest
  @EnumSource
  void replicasThatStartAtOnceShareOneSchema(Databases kind) throws Exception {
    HistorySettings settings = kind.create();
    ExecutorService threads = Threads.pool("replica", 3);
    List<Callable<Integer>> starts = new ArrayList<>();
    for (String name : List.of("a", "b", "c")) {
      starts.add(
          () -> {
            try (Database database = Database.open(settings, folder)) {
              return database.write(LIMIT, sql -> sql.update(ADD, name));
            }
          });
    }
    for (var started : threads.invokeAll(starts)) {
      assertThat(started.get()).isOne();
    }
    threads.shutdown();
    try (Database database = Database.openExisting(settings, folder)) {
      assertThat(clusters(database)).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionThatFailsOrIsLateChangesNothing(Databases kind) throws Exception {
    try (Database database = Database.open(kind.create(), folder)) {
      assertThatThrownBy(
              () -> database.write(LIMIT, sql -> sql.update(ADD, "a") + sql.update(ADD, "a")))
          .isInstanceOfSatisfying(
              DatabaseException.class, error -> assertThat(error.isPermanent()).isTrue());
      String endless =
          "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
      assertThatThrownBy(
              () ->
                  database.write(
                      Duration.ofMillis(100), sql -> sql.update(ADD, "b") + sql.number(endless)))
          .isInstanceOfSatisfying(
              DatabaseException.class, error -> assertThat(error.isPermanent()).isFalse());
      assertThat(database.health().state()).isEqualTo(DatabaseHealth.State.DOWN);

      database.write(LIMIT, sql -> sql.update(ADD, "nul\0 and \ud800"));
      assertThat(database.health().state()).isEqualTo(DatabaseHealth.State.UP);
      List<String> names =
          database.read(
              LIMIT, sql -> sql.list("SELECT name FROM clusters", row -> row.getString(1)));
      assertThat(names).containsExactly("nul  and ?");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aNewerSchemaIsRefusedAlsoOnAnOpenConnection(Databases kind) throws Exception {
    HistorySettings settings = kind.create();
    try (Database database = Database.open(settings, folder);
        Database later = Database.open(settings, folder)) {
      database.write(LIMIT, sql -> sql.update("UPDATE fleetgate_schema SET version = '99'"));
      for (Database each : List.of(database, later)) {
        assertThatThrownBy(() -> each.write(LIMIT, sql -> sql.update(ADD, "a")))
            .hasMessageContainingAll("it has version 99 of the schema", "upgrade Fleetgate");
      }
      assertThatThrownBy(later::checkConnection).hasMessageContaining("version 99");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCommandCreatesNothing(Databases kind) throws Exception {
    try (Database database = Database.openExisting(kind.create(), folder)) {
      assertThatThrownBy(() -> clusters(database)).hasMessageContaining("`fleetgate serve` writes");
      assertThat(folder).isEmptyDirectory();
    }
  }

  @Test
  void flywayUpgradesTheSqliteSchemaThatWasMadeWithoutIt() throws Exception {
    SQLiteDataSource source = new SQLiteDataSource();
    source.setUrl("jdbc:sqlite:" + folder.resolve("history/history.db"));
    Path scripts = Files.createDirectory(folder.resolve("scripts"));
    int next = Migrations.latest() + 1;
    Files.writeString(scripts.resolve("V" + next + "__next.sql"), "DELETE FROM clusters;");
    try (Database database = Database.open(HistorySettings.DEFAULT, folder)) {
      database.write(LIMIT, sql -> sql.update(ADD, "a"));
      Migrations.apply(source);
      assertThat(clusters(database)).isOne();

      Flyway later =
          Flyway.configure()
              .dataSource(source)
              .table(Migrations.TABLE)
              .locations("filesystem:src/main/resources/database", "filesystem:" + scripts)
              .load();
      assertThat(later.migrate().migrationsExecuted).isOne();
      assertThatThrownBy(() -> clusters(database)).hasMessageContaining("has version " + next);
    }
  }

  @Test
  void aDamagedFileIsKeptAndMovingItAwayStartsAnew() throws Exception {
    Path state = folder.resolve("a ?b#c%20");
    Path file = Files.createDirectories(state.resolve("history")).resolve("history.db");
    String damaged = "not a database ".repeat(1000);
    Files.writeString(file, damaged);
    try (Database database = Database.open(HistorySettings.DEFAULT, state)) {
      assertThatThrownBy(() -> database.write(LIMIT, sql -> sql.update(ADD, "a")))
          .hasMessageStartingWith(file + ": the file is damaged");
      assertThat(file).hasContent(damaged);

      for (String aside : List.of("damaged", "in-use")) {
        Files.move(file.getParent(), folder.resolve(aside));
        database.write(LIMIT, sql -> sql.update(ADD, "a"));
        assertThat(clusters(database)).isOne();
        assertThat(Files.getPosixFilePermissions(file))
            .isEqualTo(PosixFilePermissions.fromString("rw-------"));
      }
    }
  }

  @Test
  void thePasswordIsReadForEachConnectionAndIsInNoError() throws Exception {
    Postgres server = Databases.server();
    String name = server.newDatabase();
    server.execute(
        name,
        "CREATE USER gate PASSWORD 'right one'; GRANT CREATE ON SCHEMA public TO gate; CREATE TABLE other (a INT)");
    Path password = Files.writeString(folder.resolve("password"), "wrong one");
    String yaml =
        "{url: '%s', passwordFile: '%s'}"
            .formatted(server.url(name).replace("postgres@", "gate@"), password);
    try (Database database = Database.open(Databases.settings(yaml), folder)) {
      assertThatThrownBy(() -> clusters(database))
          .hasMessageContaining("password authentication failed")
          .hasMessageNotContaining("wrong one");
      Files.writeString(password, "\uFEFFright one\r\n");
      assertThat(clusters(database)).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{url: 'postgresql://me:s3cret@db/gate'}|must hold no password",
        "{url: 'postgresql://db/gate?password=s3cret'}|must hold no password",
        "{url: 'postgresql://me:s3cret@x@db/gate'}|must be a URL",
        "{url: 'mysql://db/gate'}|must be a URL",
        "{url: 'postgresql://db'}|must be a URL",
        "{url: 'postgresql://db/gate?socketFactory=s3cret'}|only the parameters user and sslmode",
        "{url: 'postgresql://db/gate?sslmode=no'}|one of verify-full",
        "{url: 'postgresql://db/gate?sslmode=require', caFile: ca}|has no use with sslmode=require",
        "{passwordFile: a}|has no use without url",
        "{retentionDays: 0}|retentionDays"
      })
  void refusesSettingsWithoutQuotingThem(String yaml, String error) {
    Problems problems = new Problems();
    Databases.read(yaml, problems);
    assertThat(problems.errors())
        .singleElement()
        .asString()
        .contains(error)
        .doesNotContain("s3cret");
  }

  @ParameterizedTest
  @CsvSource({
    "db.example.com,verify-full",
    "10.0.0.1,verify-full",
    "127.0.0.1.example.com,verify-full",
    "localhost,prefer",
    "[::1],prefer"
  })
  void verifiesTheServerUnlessItIsOnLoopback(String host, String mode) {
    assertThat(Databases.settings("{url: 'postgresql://" + host + "/gate'}").server().sslMode())
        .isEqualTo(mode);
  }
}
