package dev.fleetgate.gateway.database;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.config.HistorySettings;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs transactions, each with a deadline. It connects at the first one. Safe on any thread. */
public final class Database implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Database.class);
  private static final int MAX_READERS = 4;
  private static final int MAX_WRITERS = 2;
  private static final int MAX_IDLE = 2;

  @FunctionalInterface
  public interface Work<T> {
    T run(Transaction transaction) throws SQLException;
  }

  private final DatabaseConnector connector;
  private final boolean migrates;

  /** Apart, so that reports cannot hold up writes. */
  private final Semaphore readers = new Semaphore(MAX_READERS, true);

  private final Semaphore writers = new Semaphore(MAX_WRITERS, true);
  private final Deque<Connection> idle = new ArrayDeque<>();
  private boolean closed;
  private volatile DatabaseHealth health =
      new DatabaseHealth(DatabaseHealth.State.PENDING, "", Instant.now());

  private Database(HistorySettings settings, Path stateDir, boolean migrates) {
    HistorySettings.Server server = settings.server();
    this.connector =
        server == null ? new SqliteConnector(stateDir, migrates) : new PostgresConnector(server);
    this.migrates = migrates;
  }

  /** For a gateway, which creates the database and upgrades its schema. */
  public static Database open(HistorySettings settings, Path stateDir) {
    return new Database(settings, stateDir, true);
  }

  /** For a command, which must not upgrade the schema under a gateway of an older version. */
  public static Database openExisting(HistorySettings settings, Path stateDir) {
    return new Database(settings, stateDir, false);
  }

  /** True for PostgreSQL, which gateways on several machines can use. */
  public boolean isShared() {
    return connector instanceof PostgresConnector;
  }

  public DatabaseHealth health() {
    return health;
  }

  /** Connects without using the schema, which need not exist yet. */
  public void checkConnection() throws DatabaseException {
    try (Connection connection = connector.connect()) {
      if (connector.hasTable(connection, Migrations.TABLE)) {
        Deadline deadline = Deadline.in(Duration.ofSeconds(10));
        connector.begin(connection, false, deadline);
        long version = Migrations.installed(new Transaction(connector, connection, deadline));
        requireLatest(Math.max(version, Migrations.latest()));
      }
    } catch (SQLException error) {
      throw connector.explain(error);
    }
  }

  /** The work sees one snapshot of the database. */
  public <T> T read(Duration limit, Work<T> work) throws DatabaseException {
    return run(false, Deadline.in(limit), work);
  }

  /**
   * On PostgreSQL, other writers run meanwhile, so update a row first to lock what it stands for.
   */
  public <T> T write(Duration limit, Work<T> work) throws DatabaseException {
    try {
      T result = run(true, Deadline.in(limit), work);
      setHealth(DatabaseHealth.State.UP, "");
      return result;
    } catch (DatabaseException error) {
      if (!error.isPermanent()) {
        setHealth(DatabaseHealth.State.DOWN, String.valueOf(error.getMessage()));
      }
      throw error;
    }
  }

  private synchronized void setHealth(DatabaseHealth.State state, String cause) {
    if (state == DatabaseHealth.State.DOWN && !cause.equals(health.cause())) {
      LOG.atWarn().addKeyValue(LogKeys.CAUSE, cause).log("cannot write the history");
    } else if (state == DatabaseHealth.State.UP && health.state() == DatabaseHealth.State.DOWN) {
      LOG.info("writing the history again");
    }
    health = health.then(state, cause);
  }

  private <T> T run(boolean writes, Deadline deadline, Work<T> work) throws DatabaseException {
    Semaphore permits = writes ? writers : readers;
    if (!Uninterruptibles.tryAcquireUninterruptibly(
        permits, Duration.ofMillis(deadline.millisLeft()))) {
      throw new DatabaseException(connector + ": all connections are busy", false, null);
    }
    Connection connection = null;
    try {
      connection = borrow(deadline);
      connector.begin(connection, writes, deadline);
      Transaction transaction = new Transaction(connector, connection, deadline);
      // Another replica may have upgraded the schema since the last transaction.
      requireLatest(Migrations.installed(transaction));
      T result = work.run(transaction);
      connector.commit(connection);
      connection = keepIdle(connection) ? null : connection;
      return result;
    } catch (SQLException error) {
      throw connector.explain(error);
    } finally {
      // Closing rolls back what was not committed.
      discard(connection);
      permits.release();
    }
  }

  private Connection borrow(Deadline deadline) throws SQLException {
    for (Connection each = pollIdle(); each != null; each = pollIdle()) {
      if (connector.isUsable(each)) {
        return each;
      }
      discard(each);
    }
    Connection connection = connector.connect();
    try {
      long version = installedVersion(connection, deadline);
      if (migrates && version < Migrations.latest()) {
        connector.migrate(deadline);
      } else {
        requireLatest(version);
      }
      return connection;
    } catch (SQLException | RuntimeException error) {
      discard(connection);
      throw error;
    }
  }

  private long installedVersion(Connection connection, Deadline deadline) throws SQLException {
    connector.begin(connection, false, deadline);
    long version =
        connector.hasTable(connection, Migrations.TABLE)
            ? Migrations.installed(new Transaction(connector, connection, deadline))
            : 0;
    connector.commit(connection);
    return version;
  }

  private static void requireLatest(long version) throws SQLException {
    String both =
        "it has version %d of the schema, and this Fleetgate has version %d; "
            .formatted(version, Migrations.latest());
    if (version == 0) {
      throw new SQLException(
          "it holds no history yet; `fleetgate serve` writes one", DatabaseException.UNUSED);
    } else if (version > Migrations.latest()) {
      throw new SQLException(both + "upgrade Fleetgate");
    } else if (version < Migrations.latest()) {
      throw new SQLException(both + "`fleetgate serve` upgrades the schema");
    }
  }

  private synchronized @Nullable Connection pollIdle() {
    return idle.poll();
  }

  private synchronized boolean keepIdle(Connection connection) {
    return !closed && idle.size() < MAX_IDLE && idle.offerFirst(connection);
  }

  private static void discard(@Nullable Connection connection) {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException broken) {
      // It is of no more use either way.
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    for (Connection each = pollIdle(); each != null; each = pollIdle()) {
      discard(each);
    }
  }

  /** The file or the URL, without credentials. */
  @Override
  public String toString() {
    return connector.toString();
  }
}
