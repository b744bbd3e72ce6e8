package dev.fleetgate.gateway.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.resource.LoadableResource;
import org.jspecify.annotations.Nullable;

/** The versions of the schema. Flyway applies them, and is loaded only when it is needed. */
final class Migrations {
  static final String TABLE = "fleetgate_schema";
  private static final String FOLDER = "/database/";

  /** In the order of their versions. A released script never changes. */
  private static final List<String> SCRIPTS = List.of("V1__history.sql", "V2__rollouts.sql");

  /** Flyway's own table, as it makes it on SQLite, with the row that its "baseline" adds. */
  private static final String SQLITE_BASELINE =
      """
      CREATE TABLE %1$s (installed_rank INT NOT NULL PRIMARY KEY, version VARCHAR(50),
        description VARCHAR(200) NOT NULL, type VARCHAR(20) NOT NULL, script VARCHAR(1000) NOT NULL,
        checksum INT, installed_by VARCHAR(100) NOT NULL,
        installed_on TEXT NOT NULL DEFAULT (strftime('%%Y-%%m-%%d %%H:%%M:%%f','now')),
        execution_time INT NOT NULL, success BOOLEAN NOT NULL);
      INSERT INTO %1$s (installed_rank, version, description, type, script, installed_by, execution_time, success)
        VALUES (1, '%2$s', '<< Flyway Baseline >>', 'BASELINE', '<< Flyway Baseline >>', '', 0, 1);
      """;

  private Migrations() {}

  static int latest() {
    return SCRIPTS.size();
  }

  static long installed(Transaction transaction) throws SQLException {
    return transaction.number(
        "SELECT max(CAST(version AS INTEGER)) FROM " + TABLE + " WHERE success");
  }

  /**
   * Gives a new SQLite database the latest schema, as a baseline for Flyway's later upgrades.
   * Loading Flyway would cost each first start most of a second.
   */
  static void createOnSqlite(Connection connection) throws SQLException, IOException {
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      for (String name : SCRIPTS) {
        statement.executeUpdate(
            Resources.toString(Resources.getResource(Migrations.class, FOLDER + name), UTF_8));
      }
      statement.executeUpdate(SQLITE_BASELINE.formatted(TABLE, Integer.toString(latest())));
    }
    connection.commit();
  }

  static void apply(DataSource source) throws SQLException {
    FlywayRun.apply(source);
  }

  /** A class of its own, so that verifying {@link Migrations} loads nothing of Flyway. */
  private static final class FlywayRun implements ResourceProvider {
    static void apply(DataSource source) throws SQLException {
      try {
        Flyway.configure()
            .dataSource(source)
            .table(TABLE)
            // Flyway would otherwise scan the whole jar.
            .resourceProvider(new FlywayRun())
            .javaMigrationClassProvider(List::of)
            .skipDefaultCallbacks(true)
            .placeholderReplacement(false)
            // The schema may hold other tables, such as those of an extension.
            .baselineOnMigrate(true)
            .baselineVersion("0")
            .load()
            .migrate();
      } catch (FlywayException error) {
        throw Throwables.getCausalChain(error).stream()
            .filter(SQLException.class::isInstance)
            .map(SQLException.class::cast)
            .findFirst()
            .orElseGet(() -> new SQLException(error.getMessage(), error));
      }
    }

    @Override
    public @Nullable LoadableResource getResource(String name) {
      return SCRIPTS.contains(name) ? new Script(name) : null;
    }

    @Override
    public Collection<LoadableResource> getResources(String prefix, String[] suffixes) {
      return SCRIPTS.stream()
          .filter(name -> name.startsWith(prefix))
          .<LoadableResource>map(Script::new)
          .toList();
    }
  }

  private static final class Script extends LoadableResource {
    private final String name;

    Script(String name) {
      this.name = name;
    }

    @Override
    public Reader read() {
      return new InputStreamReader(
          requireNonNull(Migrations.class.getResourceAsStream(getAbsolutePath())), UTF_8);
    }

    @Override
    public String getAbsolutePath() {
      return FOLDER + name;
    }

    @Override
    public String getAbsolutePathOnDisk() {
      return getAbsolutePath();
    }

    @Override
    public String getFilename() {
      return name;
    }

    @Override
    public String getRelativePath() {
      return name;
    }
  }
}
