package dev.fleetgate.gateway.history.report;

import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.policies.model.value.MapValue;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;

/** Reads the policies' hits. */
final class HitRows {
  private HitRows() {}

  /** One row for each policy and effect that has hits. */
  static List<MapValue> byPolicy(Transaction sql, ReportScope scope) throws SQLException {
    SqlCondition where = scope.filter(scope.hours(), HistoryQuery.Filter.SET);
    List<MapValue> rows =
        sql.list(
            "SELECT policy_set, policy, effect, sum(hits) FROM policy_hits"
                + where
                + "GROUP BY policy_set, policy, effect",
            row ->
                MapValue.builder()
                    .put("set", row.getString(1))
                    .put("policy", row.getString(2))
                    .put("effect", row.getString(3))
                    .put("hits", row.getLong(4))
                    .build(),
            where.arguments());
    return rows.stream()
        .sorted(
            Comparator.comparing((MapValue row) -> row.at("set").text())
                .thenComparing(row -> row.at("policy").text())
                .thenComparing(row -> row.at("effect").text()))
        .toList();
  }
}
