package dev.fleetgate.gateway.history.report;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.history.store.SpanType;
import dev.fleetgate.policies.model.value.Value;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out clusters' gaps. A gateway that is dead can write none, so most are the times that no
 * run accounts for.
 */
final class GapFinder {
  /** A Lease takes some seconds to pass to another replica, which then audits at once. */
  private static final Duration HANDOVER = Duration.ofMinutes(1);

  private static final Map<SpanType, HistoryGap.Type> RECORDED =
      Map.of(
          SpanType.SUSPENDED, HistoryGap.Type.SUSPENDED,
          SpanType.UNREGISTERED, HistoryGap.Type.UNREGISTERED,
          SpanType.UNREACHABLE, HistoryGap.Type.UNREACHABLE,
          SpanType.INTERRUPTED, HistoryGap.Type.INTERRUPTED,
          SpanType.DATABASE_DOWN, HistoryGap.Type.DATABASE_DOWN,
          SpanType.WRITES_LOST, HistoryGap.Type.WRITES_LOST);

  private final Transaction sql;
  private final ReportScope scope;

  /** Those that concern all clusters of a run. */
  private final List<StoredSpan> ofRuns;

  private final RangeSet<Instant> replicated;

  GapFinder(Transaction sql, ReportScope scope) throws SQLException {
    this.sql = sql;
    this.scope = scope;
    SqlCondition where =
        new SqlCondition()
            .and(
                "s.cluster = '' AND s.started < ? AND s.ended >= ?",
                scope.query().to(),
                scope.query().from())
            .in("s.type", RECORDED.keySet().stream().map(SpanType::name).toList());
    this.ofRuns = StoredSpan.read(sql, where, scope.now());
    this.replicated =
        StoredSpan.union(
            StoredSpan.read(sql, StoredSpan.ofType(SpanType.REPLICATED, ""), scope.now()));
  }

  /** In the order of their starts. */
  List<HistoryGap> of(StoredCluster cluster) throws SQLException {
    List<StoredSpan> spans = spansOf(sql, scope, cluster);
    List<StoredSpan> served = only(spans, SpanType.SERVED);
    List<HistoryGap> gaps = new ArrayList<>();
    addUnserved(gaps, cluster, served);
    add(gaps, HistoryGap.Type.NOT_AUDITED, unaudited(cluster, spans));
    add(gaps, HistoryGap.Type.OTHER_REPLICAS, withOtherReplicas(served));
    add(
        gaps,
        HistoryGap.Type.DUPLICATE_NAME,
        StoredSpan.overlap(only(spans, SpanType.AUDITED), StoredSpan::gateway).asRanges().stream()
            .filter(GapFinder::outlastsHandover)
            .toList());
    Set<Long> runs = served.stream().map(StoredSpan::run).collect(Collectors.toSet());
    addRecorded(
        gaps,
        Stream.concat(spans.stream(), ofRuns.stream().filter(span -> runs.contains(span.run()))));
    for (CoverageRows.Audits audits : CoverageRows.audits(sql, scope, cluster)) {
      List<Value> skipped = audits.described().at("skipped").items();
      if (!skipped.isEmpty()) {
        String more = skipped.size() == 1 ? "" : " (and " + (skipped.size() - 1) + " more)";
        String first =
            skipped.get(0).at("resource").text() + ": " + skipped.get(0).at("reason").text();
        gaps.add(
            new HistoryGap(
                HistoryGap.Type.AUDIT_INCOMPLETE,
                audits.from(),
                audits.ended(),
                first.replaceFirst("^\\*: ", "") + more));
      }
    }
    return gaps.stream()
        .filter(gap -> scope.query().overlaps(gap.from(), gap.to()))
        .sorted(
            Comparator.comparing(HistoryGap::from)
                .thenComparing(HistoryGap::type)
                .thenComparing(HistoryGap::detail))
        .toList();
  }

  private static List<StoredSpan> only(List<StoredSpan> spans, SpanType type) {
    return spans.stream().filter(stored -> stored.span().type() == type).toList();
  }

  private void addUnserved(List<HistoryGap> gaps, StoredCluster cluster, List<StoredSpan> served) {
    if (served.isEmpty()) {
      return;
    }
    Instant end = Objects.requireNonNullElse(cluster.removed(), scope.now());
    List<StoredSpan> silent = new ArrayList<>(served);
    silent.removeIf(span -> span.ending() != StoredSpan.Ending.SILENT);
    Range<Instant> life = Range.encloseAll(List.of(served.get(0).from(), end));
    for (Range<Instant> hole : StoredSpan.union(served).complement().subRangeSet(life).asRanges()) {
      Instant from = hole.lowerEndpoint();
      Optional<StoredSpan> lost =
          silent.stream().filter(span -> span.to().equals(from)).findFirst();
      lost.ifPresent(silent::remove);
      boolean leaving =
          cluster.removed() != null
              && hole.upperEndpoint().equals(end)
              && served.stream()
                  .anyMatch(
                      span -> span.to().equals(from) && span.ending() == StoredSpan.Ending.SEEN);
      if (!leaving) {
        gaps.add(
            new HistoryGap(
                lost.isPresent() ? HistoryGap.Type.GATEWAY_LOST : HistoryGap.Type.NO_GATEWAY,
                from,
                hole.upperEndpoint(),
                lost.map(StoredSpan::replica).orElse("")));
      }
    }
    // Other replicas went on, but the hits that these had counted are missing.
    for (StoredSpan span : silent) {
      gaps.add(
          new HistoryGap(
              HistoryGap.Type.GATEWAY_LOST,
              span.to(),
              Comparators.max(span.to(), span.silentUntil()),
              span.replica()));
    }
    if (cluster.removed() != null) {
      gaps.add(
          new HistoryGap(
              HistoryGap.Type.CLUSTER_REMOVED, end, Comparators.max(end, scope.now()), ""));
    }
  }

  /** Whether the cluster is served now, and no audit of it will reach this database. */
  static boolean isUnaudited(Transaction sql, ReportScope scope, StoredCluster cluster)
      throws SQLException {
    return unaudited(cluster, spansOf(sql, scope, cluster)).stream()
        .anyMatch(time -> time.contains(scope.now()));
  }

  private static List<StoredSpan> spansOf(Transaction sql, ReportScope scope, StoredCluster cluster)
      throws SQLException {
    return StoredSpan.read(
        sql,
        new SqlCondition().and("s.cluster = ? AND s.type <> 'REVISION'", cluster.name()),
        scope.now());
  }

  private static List<Range<Instant>> unaudited(StoredCluster cluster, List<StoredSpan> spans) {
    RangeSet<Instant> audited = StoredSpan.union(only(spans, SpanType.AUDITED));
    // A cluster may wait long for its first audit, and until then it only looks clean.
    Instant first = cluster.firstAudited();
    audited.remove(first == null ? Range.all() : Range.lessThan(first));
    RangeSet<Instant> unaudited = StoredSpan.union(only(spans, SpanType.SERVED));
    unaudited.removeAll(audited);
    return unaudited.asRanges().stream()
        .filter(time -> first == null || outlastsHandover(time))
        .toList();
  }

  private static boolean outlastsHandover(Range<Instant> time) {
    return Duration.between(time.lowerEndpoint(), time.upperEndpoint()).compareTo(HANDOVER) > 0;
  }

  /** A run that has met another in this database shares its state folder with the replicas. */
  private Set<Range<Instant>> withOtherReplicas(List<StoredSpan> served) {
    RangeSet<Instant> together = StoredSpan.overlap(served, StoredSpan::run);
    RangeSet<Instant> apart = TreeRangeSet.create();

    for (StoredSpan span : served) {
      if (!together.intersects(span.time())) {
        apart.addAll(replicated.subRangeSet(span.time()));
      }
    }
    return apart.asRanges();
  }

  private static void add(
      List<HistoryGap> gaps, HistoryGap.Type type, Collection<Range<Instant>> times) {
    times.forEach(
        time -> gaps.add(new HistoryGap(type, time.lowerEndpoint(), time.upperEndpoint(), "")));
  }

  /** What several replicas saw at once is one gap. */
  private static void addRecorded(List<HistoryGap> gaps, Stream<StoredSpan> spans) {
    spans
        .filter(stored -> RECORDED.containsKey(stored.span().type()))
        .collect(Collectors.groupingBy(StoredSpan::span))
        .forEach(
            (span, same) -> {
              HistoryGap.Type type = requireNonNull(RECORDED.get(span.type()));
              for (Range<Instant> time : StoredSpan.union(same).asRanges()) {
                gaps.add(
                    new HistoryGap(
                        type, time.lowerEndpoint(), time.upperEndpoint(), span.detail()));
              }
            });
  }
}
