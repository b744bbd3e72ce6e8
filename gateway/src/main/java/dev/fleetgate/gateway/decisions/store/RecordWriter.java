package dev.fleetgate.gateway.decisions.store;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import dev.fleetgate.gateway.config.DecisionSettings;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.value.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes records in batches, each cluster's to files of its own, so that they can be deleted apart.
 * For one thread. It reports its own failures.
 */
final class RecordWriter {
  private static final Logger LOG = LoggerFactory.getLogger(RecordWriter.class);
  private static final int BATCH_BYTES = 256 << 10;
  private static final int MIN_FILE_BYTES = 16 << 10;
  private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(5);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  /** Sweeps pause for this many times their duration, as a large fleet's are costly. */
  private static final int SWEEP_PAUSE_FACTOR = 200;

  private final Path folder;
  private final RecordCounters counters;
  private final Retention retention;
  private final Map<String, OpenSegment> open = new HashMap<>();
  private final Set<String> unflushed = new HashSet<>();
  private RecordEncoder encoder = new RecordEncoder();
  private long batchedBytes;
  private long bytesSinceSweep;
  private long nextSweep = System.nanoTime();
  private long nextTry = System.nanoTime();
  private Instant lastAdded = Instant.EPOCH;
  private String lastError = "";

  RecordWriter(Path folder, RecordCounters counters) {
    this.folder = folder;
    this.counters = counters;
    this.retention = new Retention(folder, InstantSource.system(), Ticker.systemTicker());
  }

  /** Returns the record's line, even if it could not be written to disk. */
  byte[] add(PendingRecord entry, DecisionSettings settings) {
    rotateIfClockWentBack();
    if (System.nanoTime() - nextTry >= 0) {
      try {
        return append(entry, settings);
      } catch (IOException error) {
        // A file of facts may be left with a torn line.
        flush();
        close(entry.engine().cluster());
        fail(error);
      }
    }
    counters.add(RecordCounters.WriteOutcome.DISK_ERROR, 1);
    try {
      return settings.stdout() ? Json.bytes(encoder.encode(entry, fact -> {})) : new byte[0];
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private byte[] append(PendingRecord entry, DecisionSettings settings) throws IOException {
    // Sweep first, so that a full disk regains the space that the limits free.
    sweepIfDue(settings);
    String cluster = entry.engine().cluster();
    OpenSegment segment = segment(cluster, settings);
    List<String> sets = entry.policySets();
    if (segment.isNew(entry.compiled(), sets)) {
      new RecordedRevisions(folder).keep(entry.compiled(), sets, segment.revisionFiles());
    }
    long before = segment.size();
    byte[] line = Json.bytes(encoder.encode(entry, segment::storeFact));
    segment.add(line);
    unflushed.add(cluster);
    bytesSinceSweep += segment.size() - before;
    batchedBytes += line.length;
    if (batchedBytes >= BATCH_BYTES) {
      flush();
    }
    return line;
  }

  /** Timestamps must only grow within a file, so a clock that is set back needs new files. */
  private void rotateIfClockWentBack() {
    Instant now = Instant.now();
    if (now.plusSeconds(1).isBefore(lastAdded)) {
      close();
      encoder = new RecordEncoder();
    }
    lastAdded = now;
  }

  private OpenSegment segment(String cluster, DecisionSettings settings) throws IOException {
    OpenSegment segment = open.get(cluster);
    if (segment != null && !shouldRotate(segment, settings)) {
      return segment;
    }
    flush();
    close(cluster);
    segment = new OpenSegment(folder, cluster);
    open.put(cluster, segment);
    return segment;
  }

  /** A file is about an eighth of its cluster's share, so that deleting it leaves the rest. */
  private boolean shouldRotate(OpenSegment segment, DecisionSettings settings) {
    long bytes = Math.max(MIN_FILE_BYTES, settings.maxBytes() / 8 / open.size());
    return segment.shouldRotate(
        Math.min(bytes, Retention.headroom(settings)), settings.maxAge().dividedBy(24));
  }

  private void flush() {
    for (String cluster : unflushed) {
      OpenSegment segment = requireNonNull(open.get(cluster));
      int records = segment.unwritten();
      try {
        segment.flush();
        counters.add(RecordCounters.WriteOutcome.WRITTEN, records);
        lastError = "";
      } catch (IOException error) {
        counters.add(RecordCounters.WriteOutcome.DISK_ERROR, records);
        close(cluster);
        fail(error);
      }
    }
    unflushed.clear();
    batchedBytes = 0;
  }

  /** Call it whenever there is nothing to write. */
  void onIdle(DecisionSettings settings) {
    flush();
    try {
      sweepIfDue(settings);
    } catch (IOException error) {
      fail(error);
    }
  }

  private void sweepIfDue(DecisionSettings settings) throws IOException {
    long begun = System.nanoTime();
    if (begun - nextSweep < 0 && bytesSinceSweep < Retention.headroom(settings)) {
      return;
    }
    flush();
    bytesSinceSweep = 0;
    nextSweep = begun + SWEEP_INTERVAL.toNanos();
    open.keySet().stream()
        .filter(cluster -> shouldRotate(requireNonNull(open.get(cluster)), settings))
        .toList()
        .forEach(this::close);
    retention.apply(settings);
    long pause = SWEEP_PAUSE_FACTOR * (System.nanoTime() - begun);
    nextSweep += Math.min(pause, settings.maxAge().dividedBy(24).toNanos());
  }

  private void fail(IOException error) {
    nextTry = System.nanoTime() + RETRY_DELAY.toNanos();
    String cause = error.getClass().getName();
    if (!cause.equals(lastError)) {
      lastError = cause;
      LOG.warn(
          "decision records are dropped, as {} cannot be written: {}", folder, Disk.cause(error));
    }
  }

  private void close(String cluster) {
    OpenSegment segment = open.remove(cluster);
    try {
      if (segment != null) {
        segment.close();
      }
    } catch (IOException error) {
      LOG.warn("cannot close a file in {}: {}", folder, Disk.cause(error));
    }
  }

  void close() {
    flush();
    List.copyOf(open.keySet()).forEach(this::close);
  }
}
