package dev.fleetgate.gateway.history.report;

import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.policies.model.value.MapValue;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The steps of rollouts in a period, oldest first. */
final class RolloutRows {
  private RolloutRows() {}

  static List<HistoryReader.Row> read(Transaction sql, ReportScope scope, long after, int limit)
      throws SQLException {
    SqlCondition where =
        scope.filter(
            new SqlCondition()
                .and("taken >= ? AND taken < ?", scope.query().from(), scope.query().to()),
            HistoryQuery.Filter.SET);
    List<HistoryReader.Row> rows = new ArrayList<>();
    sql.forEach(
        "SELECT * FROM rollout_steps"
            + where
            + "ORDER BY taken, policy_set, id LIMIT "
            + limit
            + " OFFSET "
            + after,
        row -> {
          MapValue.Builder step =
              MapValue.builder()
                  .put("time", Transaction.instant(row, "taken").toString())
                  .put("set", row.getString("policy_set"))
                  .put("step", row.getString("step"))
                  .put("revision", row.getString("revision"));
          if (row.getInt("stage") > 0) {
            step.put("stage", row.getInt("stage"));
          }
          rows.add(
              new HistoryReader.Row(
                  after + rows.size() + 1, step.put("detail", row.getString("detail")).build()));
        },
        where.arguments());
    return rows;
  }
}
