package dev.fleetgate.gateway.history.store;

import com.google.common.collect.Lists;
import dev.fleetgate.gateway.database.Transaction;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens and closes spans, by their ids. */
record SpanWrite(Instant since, Map<Span, Long> opened, List<Long> closed) implements HistoryWrite {
  @Override
  public void apply(Transaction sql, GatewayRun run) throws SQLException {
    List<@Nullable Object[]> rows = new ArrayList<>();
    opened.forEach((span, id) -> rows.add(span.row(run.id(), id, since, null)));
    sql.batch(Span.INSERT, rows);
    sql.batch(
        "UPDATE spans SET ended = ? WHERE run = ? AND id = ? AND ended IS NULL",
        Lists.transform(closed, id -> new Object[] {since, run.id(), id}));
    // In one order, so that replicas cannot deadlock.
    List<String> served =
        opened.keySet().stream()
            .filter(span -> span.type() == SpanType.SERVED)
            .map(Span::cluster)
            .sorted()
            .toList();
    sql.batch(
        """
        INSERT INTO clusters (name, gateway, first_served, last_violation) VALUES (?, ?, ?, 0)
        ON CONFLICT (name) DO UPDATE SET gateway = excluded.gateway, removed = NULL
        """,
        Lists.transform(served, name -> new Object[] {name, run.gateway(), since}));
  }

  @Override
  public long weight() {
    return 32L * closed.size()
        + opened.keySet().stream().mapToLong(span -> 128 + span.detail().length()).sum();
  }

  @Override
  public LostWrite kind() {
    return LostWrite.CHANGES;
  }
}
