package dev.fleetgate.gateway.database;

import org.jspecify.annotations.Nullable;

/** A transaction failed, though its commit may have arrived. The message holds no credential. */
public final class DatabaseException extends Exception {
  private final boolean permanent;

  DatabaseException(String message, boolean permanent, @Nullable Throwable cause) {
    super(message, cause);
    this.permanent = permanent;
  }

  /** True if the database works but refuses this data, so that a retry would fail too. */
  public boolean isPermanent() {
    return permanent;
  }
}
