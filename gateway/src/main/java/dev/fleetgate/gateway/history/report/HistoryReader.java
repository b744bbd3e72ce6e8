package dev.fleetgate.gateway.history.report;

import com.google.common.collect.Lists;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the answer to one query. Each page has a short transaction of its own, so a slow consumer
 * holds nothing in the database.
 */
public final class HistoryReader {
  public static final int MAX_PAGE = 1000;

  private static final Duration TIME_LIMIT = Duration.ofMinutes(2);

  /** A row, and the number after which the next one of its cluster follows. */
  record Row(long position, MapValue value) {}

  /** The place of a row. The cluster is empty in the sections that are about the whole fleet. */
  public record Position(String cluster, long row) {
    public static final Position START = new Position("", 0);
  }

  /** {@code next} is null on the last page. */
  public record Page(List<MapValue> rows, @Nullable Position next) {}

  @FunctionalInterface
  public interface RowSink {
    void accept(MapValue row) throws IOException;
  }

  private final Database database;
  private final ReportScope scope;
  private final @Nullable Instant recordedSince;
  private final boolean partial;

  private HistoryReader(
      Database database, ReportScope scope, @Nullable Instant recordedSince, boolean partial) {
    this.database = database;
    this.scope = scope;
    this.recordedSince = recordedSince;
    this.partial = partial;
  }

  public static HistoryReader open(
      Database database, HistoryQuery query, Config config, Instant now)
      throws DatabaseException, InvalidQueryException {
    Instant millis = now.truncatedTo(ChronoUnit.MILLIS);
    ReportScope.Resolved resolved =
        database.read(TIME_LIMIT, sql -> ReportScope.resolve(sql, query, millis));
    if (resolved.unknown().isPresent()) {
      throw new InvalidQueryException(resolved.unknown().get());
    }

    boolean others =
        config.server().leaseNamespace() != null
            || !config.shard().equals(LabelSelector.EVERYTHING);
    Instant since = resolved.recordedSince().orElse(null);
    return new HistoryReader(database, resolved.scope(), since, others && !database.isShared());
  }

  public HistoryQuery query() {
    return scope.query();
  }

  /** The period, and what a reader must know about the report as a whole. */
  public MapValue heading() {
    return MapValue.builder()
        .put("from", query().from().toString())
        .put("to", query().to().toString())
        .putUnlessEmpty("recordedSince", Objects.toString(recordedSince, ""))
        .put("notes", ListValue.ofStrings(notes()))
        .build();
  }

  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (recordedSince == null) {
      notes.add("The history is empty.");
    } else if (recordedSince.isAfter(query().from())) {
      notes.add(
          "The history begins at " + recordedSince + ", and says nothing about the time before.");
    }
    if (partial) {
      notes.add(
          "This is the history of one state folder. Replicas and shards with other folders are missing; history.url gives them one database.");
    }
    return notes;
  }

  public Page page(ReportSection section, Position after, int limit) throws DatabaseException {
    return database.read(TIME_LIMIT, sql -> read(sql, section, after, limit));
  }

  /** Returns the number of rows. */
  public long forEach(ReportSection section, RowSink sink) throws DatabaseException, IOException {
    long count = 0;
    for (Position next = Position.START; next != null; ) {
      Page page = page(section, next, MAX_PAGE);
      for (MapValue row : page.rows) {
        sink.accept(row);
      }
      count += page.rows.size();
      next = page.next;
    }
    return count;
  }

  public ListValue trend(ChronoUnit step) throws DatabaseException, InvalidQueryException {
    HistoryTrend trend = new HistoryTrend(scope, step);
    return database.read(TIME_LIMIT, trend::read);
  }

  @FunctionalInterface
  private interface Source {
    List<Row> read(StoredCluster cluster, long after, int limit) throws SQLException;
  }

  private Page read(Transaction sql, ReportSection section, Position after, int limit)
      throws SQLException {
    boolean fleetWide =
        section == ReportSection.EXEMPTIONS
            || section == ReportSection.POLICIES
            || section == ReportSection.ROLLOUTS;
    Source source = source(sql, section);
    List<MapValue> rows = new ArrayList<>();
    Position last = after;
    for (StoredCluster cluster :
        fleetWide
            ? List.of(new StoredCluster("", Instant.EPOCH, null, null, null))
            : scope.clusters()) {
      int order = cluster.name().compareTo(after.cluster);
      // One row more than fits shows that there is a next page.
      for (Row row :
          order < 0
              ? List.<Row>of()
              : source.read(cluster, order == 0 ? after.row : 0, limit + 1 - rows.size())) {
        if (rows.size() == limit) {
          return new Page(rows, last);
        }
        rows.add(row.value);
        last = new Position(cluster.name(), row.position);
      }
    }
    return new Page(rows, null);
  }

  private Source source(Transaction sql, ReportSection section) throws SQLException {
    return switch (section) {
      case VIOLATIONS ->
          (cluster, after, limit) -> ViolationRows.read(sql, scope, cluster, after, limit);
      case EXEMPTIONS ->
          (cluster, after, limit) -> numbered(new ExemptionRows(sql, scope).read(), after);
      case POLICIES -> (cluster, after, limit) -> numbered(HitRows.byPolicy(sql, scope), after);
      case ROLLOUTS -> (cluster, after, limit) -> RolloutRows.read(sql, scope, after, limit);
      case AUDITS ->
          (cluster, after, limit) ->
              numbered(
                  Lists.transform(
                      CoverageRows.audits(sql, scope, cluster), CoverageRows.Audits::described),
                  after);
      case REVISIONS ->
          (cluster, after, limit) -> numbered(CoverageRows.revisions(sql, scope, cluster), after);
      case CLUSTERS -> (cluster, after, limit) -> numbered(List.of(cluster.describe()), after);
      case GAPS -> {
        GapFinder gaps = new GapFinder(sql, scope);
        yield (cluster, after, limit) ->
            numbered(
                Lists.transform(gaps.of(cluster), gap -> gap.describe(cluster.name(), scope.now())),
                after);
      }
    };
  }

  private static List<Row> numbered(List<MapValue> rows, long after) {
    return IntStream.range(0, rows.size())
        .skip(after)
        .mapToObj(i -> new Row(i + 1L, rows.get(i)))
        .toList();
  }
}
