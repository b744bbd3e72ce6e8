package dev.fleetgate.gateway.history.store;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns what holds now into the spans that begin and end. Safe on any thread. */
final class SpanTracker {
  /** Beyond so many finished spans in waiting, those of one kind are joined into one. */
  private static final int MAX_FINISHED = 10_000;

  private final Map<Span, Long> open = new HashMap<>();
  private final Map<Span, List<Range<Instant>>> finished = new HashMap<>();
  private final List<Long> abandoned = new ArrayList<>();
  private int finishedCount;
  private long lastId;
  private Set<Span> current = Set.of();

  /**
   * Offers the changes since the last call, and returns the write if it was refused. The next call
   * then offers them again.
   */
  @SuppressWarnings("ReferenceEquality") // The caller passes the same set while nothing changes.
  synchronized Optional<SpanWrite> update(
      Set<Span> holding, Instant now, Predicate<SpanWrite> offer) {
    if (holding == current) {
      return Optional.empty();
    }
    Map<Span, Long> opened = new HashMap<>();
    Sets.difference(holding, open.keySet()).forEach(span -> opened.put(span, ++lastId));
    List<Long> closed = new ArrayList<>(abandoned);
    closed.addAll(Maps.filterKeys(open, span -> !holding.contains(span)).values());
    SpanWrite write = new SpanWrite(now, opened, closed);
    if ((!opened.isEmpty() || !closed.isEmpty()) && !offer.test(write)) {
      return Optional.of(write);
    }
    abandoned.clear();
    open.keySet().retainAll(holding);
    open.putAll(opened);
    current = holding;
    return Optional.empty();
  }

  /** For a database that has lost this run's spans. The next update opens them again. */
  synchronized void reopenAll() {
    // Some may be opened by a write that still waits.
    abandoned.addAll(open.values());
    open.clear();
    current = new HashSet<>();
  }

  /** Notes a span that is known only after its end. Losses of one kind make one span. */
  synchronized void addFinished(Span span, Range<Instant> time) {
    List<Range<Instant>> times = finished.computeIfAbsent(span, unused -> new ArrayList<>());
    if (times.isEmpty() || (span.type() != SpanType.WRITES_LOST && finishedCount < MAX_FINISHED)) {
      times.add(time);
      finishedCount++;
    } else {
      times.set(times.size() - 1, times.get(times.size() - 1).span(time));
    }
  }

  synchronized boolean hasFinished() {
    return finishedCount > 0;
  }

  synchronized List<@Nullable Object[]> takeFinished(long run) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    finished.forEach(
        (span, times) ->
            times.forEach(
                time ->
                    rows.add(span.row(run, ++lastId, time.lowerEndpoint(), time.upperEndpoint()))));
    finished.clear();
    finishedCount = 0;
    return rows;
  }
}
