package dev.fleetgate.gateway.database;

import dev.fleetgate.gateway.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** What differs between SQLite and PostgreSQL. {@code toString} names the database for users. */
interface DatabaseConnector {
  Connection connect() throws SQLException;

  /** Creates or upgrades the schema. Other processes may do so at the same moment. */
  void migrate(Deadline deadline) throws SQLException;

  /** Whether a connection that has been idle can be used again. */
  boolean isUsable(Connection connection) throws SQLException;

  boolean hasTable(Connection connection, String table) throws SQLException;

  /** Begins a transaction that ends by the deadline. The connection is in auto-commit mode. */
  void begin(Connection connection, boolean writes, Deadline deadline) throws SQLException;

  void commit(Connection connection) throws SQLException;

  /** Gives the next statement of a transaction only the time that is left. */
  default void limit(Statement statement, Deadline deadline) throws SQLException {}

  /** Throws if the database should not grow. */
  default void requireSpace(Transaction transaction) throws SQLException {}

  DatabaseException explain(SQLException error);
}
