package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.Optional;

/** Whether {@code doctor} can log in to PostgreSQL, and knows the schema that it finds there. */
record DatabaseCheck(boolean healthy, String detail) {
  /** Empty for the embedded database, which only the gateway's own machine can see. */
  static Optional<DatabaseCheck> of(ServerSettings settings) {
    if (settings.history().server() == null) {
      return Optional.empty();
    }
    try (Database database = Database.openExisting(settings.history(), settings.stateDir())) {
      database.checkConnection();
      return Optional.of(new DatabaseCheck(true, database + " accepts the connection"));
    } catch (DatabaseException error) {
      return Optional.of(new DatabaseCheck(false, String.valueOf(error.getMessage())));
    }
  }

  MapValue describe() {
    return MapValue.builder().put("healthy", healthy).put("detail", detail).build();
  }

  String line() {
    return "history database: " + (healthy ? "ok" : "FAILED") + "  " + detail;
  }
}
