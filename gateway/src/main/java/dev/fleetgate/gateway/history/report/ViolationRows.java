package dev.fleetgate.gateway.history.report;

import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.history.store.Resolution;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** Reads one cluster's violations, in the order in which they were first seen. */
final class ViolationRows {
  private ViolationRows() {}

  static List<HistoryReader.Row> read(
      Transaction sql, ReportScope scope, StoredCluster cluster, long after, int limit)
      throws SQLException {
    SqlCondition where = scope.violations().and("cluster = ? AND id > ?", cluster.name(), after);
    boolean unaudited = GapFinder.isUnaudited(sql, scope, cluster);
    return sql.list(
        """
        SELECT id, policy_set, policy, action, api_version, kind, namespace, name, message,
          exemption_set, exemption, first_seen, ended, resolution FROM violations v
        """
            + where
            + "ORDER BY id LIMIT "
            + limit,
        row -> new HistoryReader.Row(row.getLong("id"), describe(row, cluster, unaudited)),
        where.arguments());
  }

  private static MapValue describe(ResultSet row, StoredCluster cluster, boolean unaudited)
      throws SQLException {
    MapValue.Builder violation =
        MapValue.builder()
            .put("cluster", cluster.name())
            .put("set", row.getString("policy_set"))
            .put("policy", row.getString("policy"))
            .put("action", row.getString("action"))
            .put("apiVersion", row.getString("api_version"))
            .put("kind", row.getString("kind"))
            .put("namespace", row.getString("namespace"))
            .put("name", row.getString("name"))
            .put("message", row.getString("message"))
            .put("firstSeen", Transaction.instant(row, "first_seen").toString());
    Instant ended = Transaction.instantOrNull(row, "ended");
    if (ended != null) {
      Resolution resolution = Resolution.valueOf(row.getString("resolution"));
      violation
          .put(resolution == Resolution.NOT_AUDITABLE ? "untracked" : "resolved", ended.toString())
          .put("resolution", EnumNames.of(resolution));
    } else if (cluster.removed() != null) {
      violation.put("untracked", cluster.removed().toString()).put("resolution", "cluster_removed");
    } else if (unaudited && cluster.audited() != null) {
      // The replica that audits the cluster now may have seen it mended.
      Instant lastSeen = Comparators.max(cluster.audited(), Transaction.instant(row, "first_seen"));
      violation.put("untracked", lastSeen.toString()).put("resolution", "not_audited");
    }
    String exemption = row.getString("exemption");
    return violation
        .putUnlessEmpty(
            "exemption",
            exemption.isEmpty() ? "" : row.getString("exemption_set") + "/" + exemption)
        .build();
  }
}
