package dev.fleetgate.gateway.history.report;

import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.policies.model.value.MapValue;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A cluster that some gateway has served within the retention. */
record StoredCluster(
    String name,
    Instant firstServed,
    @Nullable Instant removed,
    @Nullable Instant firstAudited,
    @Nullable Instant audited) {
  static List<StoredCluster> readAll(Transaction sql) throws SQLException {
    List<StoredCluster> clusters =
        sql.list(
            "SELECT name, first_served, removed, first_audited, audited FROM clusters",
            row ->
                new StoredCluster(
                    row.getString("name"),
                    Transaction.instant(row, "first_served"),
                    Transaction.instantOrNull(row, "removed"),
                    Transaction.instantOrNull(row, "first_audited"),
                    Transaction.instantOrNull(row, "audited")));
    // The two databases would sort differently.
    return clusters.stream().sorted(Comparator.comparing(StoredCluster::name)).toList();
  }

  MapValue describe() {
    return MapValue.builder()
        .put("cluster", name)
        .put("firstServed", firstServed.toString())
        .putUnlessEmpty("lastAudit", Objects.toString(audited, ""))
        .putUnlessEmpty("removed", Objects.toString(removed, ""))
        .build();
  }
}
