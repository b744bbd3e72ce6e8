package dev.fleetgate.gateway.database;

import com.google.common.collect.MapMaker;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.files.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;

/**
 * Opens the embedded database, which several processes may use at once. It never deletes a file.
 */
final class SqliteConnector implements DatabaseConnector {
  /** Left for the rest of the state folder, which a restart depends on. */
  private static final long RESERVED_BYTES = 32 << 20;

  private static final String FREE_BYTES =
      "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size";
  private static final int BUSY_MILLIS = 10_000;
  private static final int STEPS_BETWEEN_CHECKS = 100_000;

  /** A write-ahead log needs shared memory, which processes on different machines do not have. */
  private static final Pattern NETWORK_FILE_SYSTEM =
      Pattern.compile(
          "nfs.*|cifs|smb.*|ceph|lustre|gpfs|gfs2|ocfs2|9p|virtiofs|fuse\\.(?!fuse-overlayfs).*");

  /**
   * A JVM can hold a file lock only once, and loses it when any of its channels to the file closes.
   */
  private static final Object MIGRATING = new Object();

  private final Path folder;
  private final Path file;
  private final boolean creates;

  /** The file that each connection has open, which may since have been moved or deleted. */
  private final Map<Connection, Object> fileKeys = new MapMaker().weakKeys().makeMap();

  SqliteConnector(Path stateDir, boolean creates) {
    this.folder = stateDir.resolve("history");
    this.file = folder.resolve("history.db");
    this.creates = creates;
  }

  private DataSource source() {
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(BUSY_MILLIS);
    config.setJournalSizeLimit(4 << 20);
    config.setGetGeneratedKeys(false);
    SQLiteDataSource source = new SQLiteDataSource(config);
    source.setUrl("jdbc:sqlite:" + file.toAbsolutePath().toUri());
    return source;
  }

  @Override
  public Connection connect() throws SQLException {
    try {
      if (Files.notExists(file)) {
        create();
      }
      Object key = fileKey();
      SqliteLibrary.load(folder);
      Connection connection = source().getConnection();
      fileKeys.put(connection, key);
      if (isLocal()) {
        relaxSyncing(connection);
      }
      return connection;
    } catch (IOException error) {
      throw new SQLException(Disk.cause(error), error);
    }
  }

  /** With a write-ahead log, a power cut then loses the last commits, and damages nothing. */
  private static void relaxSyncing(Connection connection) throws SQLException {
    try {
      execute(connection, "PRAGMA synchronous = NORMAL");
    } catch (SQLException error) {
      connection.close();
      throw error;
    }
  }

  private void create() throws IOException, SQLException {
    if (!creates) {
      throw new SQLException(
          "there is no such file; `fleetgate serve` writes it", DatabaseException.UNUSED);
    }
    try {
      // Only its owner can read it, and SQLite gives its other files the same mode.
      Disk.create(file, new byte[0]);
    } catch (FileAlreadyExistsException raced) {
      if (!Files.exists(file)) {
        throw raced;
      }
    }
  }

  private boolean isLocal() {
    try {
      return !NETWORK_FILE_SYSTEM.matcher(Files.getFileStore(file).type()).matches();
    } catch (IOException unknown) {
      return false;
    }
  }

  private Object fileKey() throws IOException {
    return Objects.requireNonNullElse(
        Files.readAttributes(file, BasicFileAttributes.class).fileKey(), file);
  }

  /** Flyway takes no lock on SQLite. */
  @Override
  public void migrate(Deadline deadline) throws SQLException {
    synchronized (MIGRATING) {
      try (FileChannel lock =
          FileChannel.open(
              folder.resolve("migration.lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE)) {
        while (lock.tryLock() == null) {
          if (deadline.passed()) {
            throw new SQLTimeoutException("another process is upgrading the schema");
          }
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
        }
        try (Connection connection = connect()) {
          if (isLocal()) {
            execute(connection, "PRAGMA journal_mode = WAL");
          }
          if (!hasTable(connection, Migrations.TABLE)) {
            Migrations.createOnSqlite(connection);
            return;
          }
        }
        Migrations.apply(source());
      } catch (IOException error) {
        throw new SQLException(Disk.cause(error), error);
      }
    }
  }

  @Override
  public boolean isUsable(Connection connection) {
    try {
      return fileKey().equals(fileKeys.get(connection));
    } catch (IOException gone) {
      return false;
    }
  }

  @Override
  public boolean hasTable(Connection connection, String table) throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement("SELECT 1 FROM sqlite_master WHERE name = ?")) {
      statement.setString(1, table);
      try (ResultSet row = statement.executeQuery()) {
        return row.next();
      }
    }
  }

  @Override
  public void begin(Connection connection, boolean writes, Deadline deadline) throws SQLException {
    SQLiteConnection sqlite = connection.unwrap(SQLiteConnection.class);
    sqlite.setBusyTimeout((int) deadline.millisLeft());
    ProgressHandler.setHandler(
        connection,
        STEPS_BETWEEN_CHECKS,
        new ProgressHandler() {
          @Override
          protected int progress() {
            return deadline.passed() ? 1 : 0;
          }
        });
    // A transaction that has read cannot wait for the write lock, so a writer takes it first.
    sqlite
        .getConnectionConfig()
        .setTransactionMode(
            writes
                ? SQLiteConfig.TransactionMode.IMMEDIATE
                : SQLiteConfig.TransactionMode.DEFERRED);
    connection.setAutoCommit(false);
  }

  /** The driver's {@code commit} would begin the next transaction, and take the lock again. */
  @Override
  public void commit(Connection connection) throws SQLException {
    connection.setAutoCommit(true);
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void requireSpace(Transaction transaction) throws SQLException {
    // The file never shrinks, but the pages of deleted rows are used again.
    if (folder.toFile().getUsableSpace() < RESERVED_BYTES
        && transaction.number(FREE_BYTES) < RESERVED_BYTES) {
      throw new SQLException("its disk has less than " + (RESERVED_BYTES >> 20) + " MiB free");
    }
  }

  @Override
  public DatabaseException explain(SQLException error) {
    SQLiteErrorCode code = SQLiteErrorCode.getErrorCode(error.getErrorCode() & 0xff);
    String cause =
        switch (code) {
          case SQLITE_CORRUPT, SQLITE_NOTADB ->
              "the file is damaged, and is left as it is; restore it, or move its folder away to start a new history";
          case SQLITE_INTERRUPT -> "the transaction took too long";
          default -> String.valueOf(error.getMessage());
        };
    boolean permanent =
        code == SQLiteErrorCode.SQLITE_CONSTRAINT || code == SQLiteErrorCode.SQLITE_TOOBIG;
    return new DatabaseException(this + ": " + cause, permanent, error);
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
