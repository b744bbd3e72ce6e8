package dev.fleetgate.gateway.history.store;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import com.google.common.collect.Range;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.database.DatabaseHealth;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one run's history on a thread of its own. It tries each write until the database takes it,
 * and notes a gap for each that finds no room in the queue.
 */
public final class HistoryWriter implements AutoCloseable {
  public static final long QUEUE_BYTES =
      Math.min(32 << 20, Runtime.getRuntime().maxMemory() * 3 / 100);

  private static final Logger LOG = LoggerFactory.getLogger(HistoryWriter.class);
  private static final Duration FLUSH_INTERVAL = Duration.ofSeconds(1);
  private static final Duration IDLE_HEARTBEAT = Duration.ofSeconds(5);
  private static final Duration MAX_RETRY_DELAY = Duration.ofSeconds(4);
  private static final Duration RETENTION_INTERVAL = Duration.ofHours(1);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(15);

  /** How long an audit waits for room while the database works. */
  private static final Duration MAX_AUDIT_WAIT = Duration.ofMinutes(2);

  private final Database database;
  private final GatewayRun run;
  private final HourlyHits hits;
  private final HistoryRetention retention;
  private final InstantSource clock;
  private final HistoryQueue queue;
  private final SpanTracker spans = new SpanTracker();
  private final Consumer<LostWrite> onLoss;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final Thread thread = Threads.create("history", this::writeUntilStopped);
  private volatile boolean knowsClusters;
  private volatile boolean spansChanged;

  // The writer's thread alone uses the rest.
  private long lastWrite;
  private long lastStored;
  private boolean rewound;
  private Instant lastHeartbeat;
  private boolean heartbeatQueued;
  private boolean stopQueued;
  private Deadline flushDue = Deadline.in(Duration.ZERO);
  private Deadline heartbeatDue = Deadline.in(Duration.ZERO);
  private Deadline removalsDue = Deadline.in(Duration.ZERO);
  private Deadline retentionDue = Deadline.in(Duration.ofMinutes(1));
  private Deadline settled = Deadline.in(GatewayRun.SILENCE);
  private Duration retryDelay = Duration.ZERO;
  private @Nullable Instant downSince;

  public HistoryWriter(
      Database database,
      GatewayRun run,
      HourlyHits hits,
      Duration retention,
      InstantSource clock,
      long queueBytes,
      Consumer<LostWrite> onLoss) {
    this.onLoss = onLoss;
    this.database = database;
    this.run = run;
    this.hits = hits;
    this.retention = new HistoryRetention(retention, clock, Ticker.systemTicker(), run);
    this.clock = clock;
    this.queue = new HistoryQueue(queueBytes);
    this.lastHeartbeat = run.started();
  }

  /** Opens the database. What was given before waits in the queue. */
  public void start() {
    thread.start();
  }

  /**
   * Says what holds now. It never waits.
   *
   * @param allClusters false while a source has yet to list its clusters
   */
  public void update(Set<Span> holding, boolean allClusters) {
    Optional<SpanWrite> refused =
        spans.update(
            holding,
            clock.instant(),
            write -> {
              spansChanged = true;
              return queue.offer(write, () -> false);
            });
    refused.ifPresent(this::noteLoss);
    knowsClusters = allClusters && refused.isEmpty();
  }

  public void addFinished(Span span, Range<Instant> time) {
    spans.addFinished(span, time);
  }

  /** Takes over the spool. While the database works, it waits for room in the queue. */
  public void addAudit(ClusterAudit audit, Set<String> unavailableSets, AuditSpool spool) {
    AuditWrite write = new AuditWrite(audit, unavailableSets, spool);
    Deadline deadline = Deadline.in(MAX_AUDIT_WAIT);
    try {
      spool.finish();
      if (queue.offer(
          write,
          () -> !deadline.passed() && database.health().state() != DatabaseHealth.State.DOWN)) {
        return;
      }
    } catch (IOException error) {
      LOG.atWarn()
          .addKeyValue(LogKeys.CLUSTER, audit.cluster())
          .addKeyValue(LogKeys.CAUSE, Disk.cause(error))
          .log("cannot keep an audit's results for the history");
    }
    noteLoss(write);
    write.close();
  }

  private void noteLoss(HistoryWrite write) {
    noteLoss(
        write.kind(), write.cluster(), Range.encloseAll(List.of(write.since(), clock.instant())));
  }

  private void noteLoss(LostWrite kind, String cluster, Range<Instant> time) {
    onLoss.accept(kind);
    spans.addFinished(kind.gapOf(cluster), time);
  }

  public int queuedWrites() {
    return queue.size();
  }

  private void writeUntilStopped() {
    try {
      while (!(stopQueued && queue.size() == 0)) {
        queueHeartbeatIfDue();
        HistoryWrite next = queue.peek(Duration.ofMillis(flushDue.millisLeft()));
        boolean lastTry = stopping.getCount() == 0;
        if (next != null && !write(next)) {
          if (lastTry) {
            return;
          }
          stopping.await(retryDelay.toMillis(), TimeUnit.MILLISECONDS);
        }
        applyRetentionIfDue();
      }
    } catch (InterruptedException late) {
      Thread.currentThread().interrupt();
    } finally {
      queue.clear();
      database.close();
    }
  }

  /** At most one heartbeat waits. While it does, hits are added up where they are counted. */
  private void queueHeartbeatIfDue() {
    boolean stop = stopping.getCount() == 0;
    if (!flushDue.passed() && !stop) {
      return;
    }
    flushDue = Deadline.in(FLUSH_INTERVAL);
    boolean idle =
        hits.isEmpty() && !spans.hasFinished() && !spansChanged && !heartbeatDue.passed();
    if (!heartbeatQueued && !stopQueued && (stop || !idle)) {
      queueHeartbeat(stop);
    }
  }

  private void queueHeartbeat(boolean stop) {
    Set<Heartbeat.Duty> duties = EnumSet.noneOf(Heartbeat.Duty.class);
    if (stop) {
      duties.add(Heartbeat.Duty.STOP);
    }
    if (downSince == null && settled.passed()) {
      duties.add(Heartbeat.Duty.PRESUME_SILENT_RUNS_DEAD);
    }
    // Another replica may have served a removed cluster a little longer, so this is repeated.
    if (knowsClusters && (spansChanged || removalsDue.passed())) {
      duties.add(Heartbeat.Duty.FIND_REMOVED_CLUSTERS);
      removalsDue = Deadline.in(GatewayRun.SILENCE);
    }
    spansChanged = false;
    Instant now = clock.instant();
    hits.takeLost().forEach((cluster, time) -> noteLoss(LostWrite.HITS, cluster, time));
    queue.add(new Heartbeat(lastHeartbeat, now, hits.take(), spans.takeFinished(run.id()), duties));
    lastHeartbeat = now;
    heartbeatQueued = true;
    stopQueued = stop;
    heartbeatDue = Deadline.in(IDLE_HEARTBEAT);
  }

  /** False if the write has to be tried again. */
  private boolean write(HistoryWrite write) {
    Instant began = clock.instant();
    try {
      database.write(
          write.timeLimit(),
          sql -> {
            rewound |= run.endSpansIfRewound(sql, lastStored);
            return applyOnce(sql, run, lastWrite + 1, write);
          });
      lastStored = lastWrite + 1;
      if (rewound) {
        spans.reopenAll();
        rewound = false;
      }
      noteRecovery();
    } catch (DatabaseException error) {
      if (!error.isPermanent()) {
        downSince = Objects.requireNonNullElse(downSince, began);
        retryDelay = Comparators.min(MAX_RETRY_DELAY, retryDelay.multipliedBy(2).plusMillis(250));
        return false;
      }
      LOG.atError()
          .addKeyValue(LogKeys.CAUSE, error.getMessage())
          .log("the database refused a part of the history");
      noteLoss(write);
    } catch (RuntimeException | LinkageError fault) {
      LOG.error("internal error while writing the history", fault);
      noteLoss(write);
    }
    lastWrite++;
    heartbeatQueued &= !(write instanceof Heartbeat);
    queue.removeOldest();
    return true;
  }

  /** False if it was applied before. */
  static boolean applyOnce(Transaction sql, GatewayRun run, long number, HistoryWrite write)
      throws SQLException {
    sql.requireSpace();
    run.register(sql);
    boolean isNew = run.claimWrite(sql, number);
    if (isNew) {
      write.apply(sql, run);
    }
    return isNew;
  }

  private void noteRecovery() {
    if (downSince != null) {
      spans.addFinished(
          Span.of(SpanType.DATABASE_DOWN, ""),
          Range.encloseAll(List.of(downSince, clock.instant())));
      downSince = null;
      retryDelay = Duration.ZERO;
      settled = Deadline.in(GatewayRun.SILENCE);
      flushDue = Deadline.in(Duration.ZERO);
    }
  }

  /** It also runs while writes fail, as they may fail for lack of space. */
  private void applyRetentionIfDue() {
    if (!retentionDue.passed() || stopping.getCount() == 0) {
      return;
    }
    boolean more = false;
    try {
      more = database.write(Duration.ofMinutes(1), retention::step);
    } catch (DatabaseException | RuntimeException error) {
      LOG.atWarn().addKeyValue(LogKeys.CAUSE, error.getMessage()).log("cannot delete old history");
    }
    retentionDue = Deadline.in(more ? Duration.ZERO : RETENTION_INTERVAL);
  }

  /** Writes what is queued, if the database takes it in time. Otherwise the run leaves a gap. */
  @Override
  public void close() {
    stopping.countDown();
    queue.wake();
    boolean down = database.health().state() == DatabaseHealth.State.DOWN;
    Uninterruptibles.joinUninterruptibly(thread, down ? FLUSH_INTERVAL : STOP_TIMEOUT);
    thread.interrupt();
  }
}
