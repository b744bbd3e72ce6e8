package dev.fleetgate.gateway.database;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A transaction failed, though its commit may have arrived. The message holds no credential. */
public final class DatabaseException extends Exception {
  /** The SQLState of Fleetgate's own error for a database that no gateway has used. */
  static final String UNUSED = "FG001";

  private final boolean permanent;

  DatabaseException(String message, boolean permanent, @Nullable Throwable cause) {
    super(message, cause);
    this.permanent = permanent;
  }

  /** True if no gateway has used the database yet. */
  public boolean isEmptyDatabase() {
    return getCause() instanceof SQLException error && UNUSED.equals(error.getSQLState());
  }

  /** True if the database works but refuses this data, so that a retry would fail too. */
  public boolean isPermanent() {
    return permanent;
  }
}
