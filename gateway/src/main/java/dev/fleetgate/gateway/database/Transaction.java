package dev.fleetgate.gateway.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.support.Deadline;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements until its deadline. An argument is a {@code String}, a {@code Long}, an {@code
 * Integer}, a {@code Boolean} (stored as 0 or 1), an {@code Instant} (stored in milliseconds), or
 * null.
 */
public final class Transaction {
  private static final int ROWS_PER_FETCH = 1000;

  @FunctionalInterface
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  @FunctionalInterface
  public interface RowHandler {
    void accept(ResultSet row) throws SQLException;
  }

  private final DatabaseConnector connector;
  private final Connection connection;
  private final Deadline deadline;

  Transaction(DatabaseConnector connector, Connection connection, Deadline deadline) {
    this.connector = connector;
    this.connection = connection;
    this.deadline = deadline;
  }

  /** Returns the number of rows that changed. */
  public int update(String sql, @Nullable Object... arguments) throws SQLException {
    try (PreparedStatement statement = prepare(sql)) {
      bind(statement, arguments);
      return statement.executeUpdate();
    }
  }

  public void batch(String sql, List<@Nullable Object[]> rows) throws SQLException {
    if (rows.isEmpty()) {
      return;
    }
    try (PreparedStatement statement = prepare(sql)) {
      for (@Nullable Object[] row : rows) {
        bind(statement, row);
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  /** Streams the rows, so the result may be of any size. */
  public void forEach(String sql, RowHandler handler, @Nullable Object... arguments)
      throws SQLException {
    try (PreparedStatement statement = prepare(sql)) {
      bind(statement, arguments);
      statement.setFetchSize(ROWS_PER_FETCH);
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          handler.accept(rows);
        }
      }
    }
  }

  public <T> List<T> list(String sql, RowMapper<T> mapper, @Nullable Object... arguments)
      throws SQLException {
    List<T> results = new ArrayList<>();
    forEach(sql, row -> results.add(mapper.map(row)), arguments);
    return results;
  }

  public <T> Optional<T> first(String sql, RowMapper<T> mapper, @Nullable Object... arguments)
      throws SQLException {
    return list(sql + " LIMIT 1", mapper, arguments).stream().findFirst();
  }

  /** The first column of the first row; 0 if that is null or there is no row. */
  public long number(String sql, @Nullable Object... arguments) throws SQLException {
    return first(sql, row -> row.getLong(1), arguments).orElse(0L);
  }

  /**
   * Throws if the disk is nearly full. Call it before adding rows, and not before deleting some.
   */
  public void requireSpace() throws SQLException {
    connector.requireSpace(this);
  }

  public static Instant instant(ResultSet row, String column) throws SQLException {
    return Instant.ofEpochMilli(row.getLong(column));
  }

  public static @Nullable Instant instantOrNull(ResultSet row, String column) throws SQLException {
    long millis = row.getLong(column);
    return row.wasNull() ? null : Instant.ofEpochMilli(millis);
  }

  /** The placeholders of an {@code IN} list, with its parentheses. */
  public static String placeholders(int count) {
    return "(" + String.join(",", Collections.nCopies(count, "?")) + ")";
  }

  /** The text as it is stored. PostgreSQL refuses NUL, and UTF-8 has no lone surrogates. */
  public static String storable(String text) {
    return new String(text.replace('\0', ' ').getBytes(UTF_8), UTF_8);
  }

  private PreparedStatement prepare(String sql) throws SQLException {
    if (deadline.passed()) {
      throw new SQLTimeoutException("the transaction took too long");
    }
    PreparedStatement statement = connection.prepareStatement(sql);
    connector.limit(statement, deadline);
    return statement;
  }

  private static void bind(PreparedStatement statement, @Nullable Object[] arguments)
      throws SQLException {
    for (int i = 0; i < arguments.length; i++) {
      Object argument = arguments[i];
      if (argument instanceof String text) {
        statement.setString(i + 1, storable(text));
      } else if (argument instanceof Instant time) {
        statement.setLong(i + 1, time.toEpochMilli());
      } else if (argument instanceof Boolean flag) {
        statement.setInt(i + 1, flag ? 1 : 0);
      } else {
        statement.setObject(i + 1, argument);
      }
    }
  }
}
