package dev.fleetgate.gateway.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import dev.fleetgate.gateway.config.HistorySettings;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.ssl.DefaultJavaSSLFactory;

/** Connects to PostgreSQL. It reads the password and the CA for each connection, as both rotate. */
final class PostgresConnector implements DatabaseConnector {
  private static final int CONNECT_SECONDS = 5;

  /** The server should end a statement first, as it then says why. */
  private static final int GRACE_MILLIS = 2000;

  /**
   * Classes of SQLSTATE: a row given twice, invalid data, a broken constraint, and a value beyond a
   * limit.
   */
  private static final Pattern REFUSED_DATA = Pattern.compile("(21|22|23|54)...");

  /** The driver would print plain lines among the JSON ones, and its exceptions say the same. */
  private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

  static {
    DRIVER_LOG.setLevel(Level.OFF);
  }

  private final HistorySettings.Server server;

  PostgresConnector(HistorySettings.Server server) {
    this.server = server;
  }

  private PGSimpleDataSource source() throws SQLException {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setServerNames(new String[] {server.host()});
    source.setPortNumbers(new int[] {server.port()});
    source.setDatabaseName(server.database());
    source.setUser(server.user());
    source.setPassword(password());
    source.setApplicationName("fleetgate");
    source.setSslMode(server.sslMode());
    if (server.caFile() != null) {
      source.setSslRootCert(server.caFile().toString());
    } else if (server.sslMode().startsWith("verify-")) {
      source.setSslfactory(DefaultJavaSSLFactory.class.getName());
    }
    source.setConnectTimeout(CONNECT_SECONDS);
    source.setSocketTimeout(CONNECT_SECONDS);
    source.setTcpKeepAlive(true);
    source.setReWriteBatchedInserts(true);
    // Errors would otherwise quote the rows.
    source.setLogServerErrorDetail(false);
    return source;
  }

  private @Nullable String password() throws SQLException {
    Path file = server.passwordFile();
    if (file == null) {
      return null;
    }
    Problems problems = new Problems();
    SourceFile content = Disk.read(file, problems);
    if (content == null) {
      throw new SQLException("the password file " + problems.errors().get(0));
    }
    return new String(content.content(), UTF_8).replaceAll("^\uFEFF|[\r\n]+$", "");
  }

  @Override
  public Connection connect() throws SQLException {
    return source().getConnection();
  }

  /** The lock also covers Flyway's creation of its own table, which Flyway's lock does not. */
  @Override
  public void migrate(Deadline deadline) throws SQLException {
    try (Connection lock = connect();
        Statement statement = lock.createStatement()) {
      begin(lock, true, deadline);
      statement.execute("SELECT pg_advisory_xact_lock(hashtext('" + Migrations.TABLE + "'))");
      PGSimpleDataSource source = source();
      source.setSocketTimeout((int) Duration.ofMinutes(30).toSeconds());
      Migrations.apply(source);
    }
  }

  @Override
  public boolean isUsable(Connection connection) throws SQLException {
    return connection.isValid(CONNECT_SECONDS);
  }

  @Override
  public boolean hasTable(Connection connection, String table) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement("SELECT to_regclass(?)")) {
      statement.setString(1, table);
      try (ResultSet row = statement.executeQuery()) {
        return row.next() && row.getString(1) != null;
      }
    }
  }

  @Override
  public void begin(Connection connection, boolean writes, Deadline deadline) throws SQLException {
    setNetworkTimeout(connection, deadline);
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      // The server's own limits free the locks of a replica that has stopped answering.
      statement.execute(
          "SET TRANSACTION ISOLATION LEVEL %s; SET LOCAL statement_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %2$d"
              .formatted(
                  writes ? "READ COMMITTED" : "REPEATABLE READ READ ONLY", deadline.millisLeft()));
    }
  }

  @Override
  public void commit(Connection connection) throws SQLException {
    connection.commit();
    connection.setAutoCommit(true);
  }

  @Override
  public void limit(Statement statement, Deadline deadline) throws SQLException {
    setNetworkTimeout(statement.getConnection(), deadline);
  }

  private static void setNetworkTimeout(Connection connection, Deadline deadline)
      throws SQLException {
    connection.setNetworkTimeout(Runnable::run, (int) deadline.millisLeft() + GRACE_MILLIS);
  }

  @Override
  public DatabaseException explain(SQLException error) {
    SQLException first = Objects.requireNonNullElse(error.getNextException(), error);
    String message = String.valueOf(first.getMessage()).lines().findFirst().orElse("");
    Throwable root = Throwables.getRootCause(first);
    String detail =
        root instanceof IOException && !message.contains(String.valueOf(root.getMessage()))
            ? " (" + root + ")"
            : "";
    return new DatabaseException(
        this + ": " + message + detail,
        REFUSED_DATA.matcher(Strings.nullToEmpty(first.getSQLState())).matches(),
        error);
  }

  @Override
  public String toString() {
    return server.toString();
  }
}
