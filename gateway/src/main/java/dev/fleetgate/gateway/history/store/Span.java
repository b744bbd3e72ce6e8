package dev.fleetgate.gateway.history.store;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Something that holds for a time. What does not apply to its type is empty. */
public record Span(SpanType type, String cluster, String set, String name, String detail) {
  static final String INSERT =
      """
      INSERT INTO spans (run, id, type, cluster, policy_set, name, detail, started, ended)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
      """;

  public static Span of(SpanType type, String cluster) {
    return new Span(type, cluster, "", "", "");
  }

  @Nullable Object[] row(long run, long id, Instant started, @Nullable Instant ended) {
    return new @Nullable Object[] {
      run, id, type.name(), cluster, set, name, detail, started, ended
    };
  }
}
