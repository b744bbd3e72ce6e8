package dev.fleetgate.gateway.decisions.search;

import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.gateway.decisions.store.Segment;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The records in one folder, to which several replicas may write. Safe on any thread. */
public final class RecordArchive {
  /** Names come from requests, so a number of records does not bound a page. */
  private static final int PAGE_BYTES = 4 << 20;

  /**
   * The result of a search for one record.
   *
   * @param problems why a record may have been missed
   */
  public record Found(@Nullable DecisionRecord record, List<String> problems) {}

  private final Path folder;
  private volatile Map<Path, SegmentTimeRange> ranges = Map.of();

  public RecordArchive(Path folder) {
    this.folder = folder;
  }

  /**
   * Finds the records from the timestamp {@code since} to just below the position {@code before}.
   * It makes progress even when out of time, so that paging ends.
   */
  public RecordPage search(
      RecordFilter filter, String since, String before, int limit, BooleanSupplier hasTime) {
    MergingRecordIterator iterator = iterate(since, before);
    List<Value> found = new ArrayList<>();
    long bytes = 0;
    String reached = "";
    RecordLine line = iterator.next();
    for (; line != null; line = iterator.next()) {
      // Records with equal timestamps are not in position order, so a page takes all of them.
      if (!reached.isEmpty()
          && !reached.equals(line.recorded())
          && (found.size() >= limit || bytes >= PAGE_BYTES || !hasTime.getAsBoolean())) {
        break;
      }
      reached = line.recorded();
      MapValue summary = filter.match(line).map(RecordSummary::of).orElse(null);
      if (summary != null && RecordPosition.of(summary).compareTo(before) < 0) {
        found.add(summary);
        bytes += Json.bytes(summary).length;
      }
    }
    return RecordPage.merge(
        List.of(new RecordPage(found, line == null ? "" : reached, iterator.problems())), limit);
  }

  /** The newest record that matches. Unless {@code recorded} is empty, it has that timestamp. */
  public Found newest(RecordFilter filter, String recorded, BooleanSupplier hasTime) {
    MergingRecordIterator iterator = iterate(recorded, RecordPosition.above(recorded));
    for (RecordLine line = iterator.next(); line != null; line = iterator.next()) {
      try {
        Optional<DecisionRecord> record =
            filter.match(line).isPresent() ? line.parse() : Optional.empty();
        if (record.isPresent()) {
          return new Found(record.get(), List.of());
        }
      } catch (IOException error) {
        iterator.report(line.segment().file(), error);
      }
      if (!hasTime.getAsBoolean()) {
        return new Found(null, List.of("time ran out at the records of " + line.recorded()));
      }
    }
    return new Found(null, iterator.problems());
  }

  /** Reads only the ends of the files that have grown since the last search. */
  private MergingRecordIterator iterate(String since, String before) {
    MergingRecordIterator iterator = new MergingRecordIterator(since, before);
    Map<Path, SegmentTimeRange> present = new HashMap<>();
    for (Segment segment : segments(iterator)) {
      try {
        long size = segment.file().toFile().length();
        SegmentTimeRange known = ranges.get(segment.file());
        SegmentTimeRange range =
            known != null && known.size() == size ? known : SegmentTimeRange.of(segment, size);
        present.put(segment.file(), range);
        iterator.add(segment, range);
      } catch (IOException error) {
        iterator.report(segment.file(), error);
      }
    }
    ranges = present;
    return iterator;
  }

  private List<Segment> segments(MergingRecordIterator iterator) {
    try {
      return Segment.in(folder);
    } catch (IOException error) {
      iterator.report(folder, error);
      return List.of();
    }
  }
}
