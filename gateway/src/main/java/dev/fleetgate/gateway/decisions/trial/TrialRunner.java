package dev.fleetgate.gateway.decisions.trial;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.fleetgate.gateway.decisions.store.RecordQueue;
import dev.fleetgate.gateway.decisions.store.RecordSizeEstimator;
import dev.fleetgate.gateway.policyset.PolicyChange;
import dev.fleetgate.gateway.policyset.TrialPolicies;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.gateway.telemetry.log.DecisionLog;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes answered requests from the event loops, and compares them on threads of its own. The
 * fleet's sets have one thread and the tenants' another, each with one lookup at a time.
 */
public final class TrialRunner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TrialRunner.class);
  private static final Duration BATCH_WAIT = Duration.ofMillis(50);
  private static final Duration TIME_LIMIT = Duration.ofSeconds(5);

  /** What even an empty review costs to keep. */
  private static final int OVERHEAD = 1024;

  private record Key(String set, long trial) {}

  private record Job(
      AnsweredRequest answered, PolicyChange change, TrialTally tally, long queuedAt) {}

  /** Each report keeps its trial's tally here. */
  private final LoadingCache<Key, TrialTally> tallies =
      CacheBuilder.newBuilder()
          .expireAfterAccess(Duration.ofMinutes(10))
          .build(CacheLoader.from(key -> new TrialTally()));

  private final Lane fleet;
  private final Lane tenants;
  private final AtomicBoolean faultLogged = new AtomicBoolean();

  public TrialRunner() {
    this(Math.max(8 << 20, Math.min(64 << 20, Runtime.getRuntime().maxMemory() * 2 / 100)));
  }

  /** {@code queueBytes} bounds the parsed size of the requests that wait for each thread. */
  TrialRunner(long queueBytes) {
    fleet = new Lane("trial", queueBytes);
    tenants = new Lane("tenant-trial", queueBytes);
  }

  public TrialTally tally(String set, long trial) {
    return tallies.getUnchecked(new Key(set, trial));
  }

  /** The names under which the evidence counts a change's policies. */
  public static Stream<String> changedPolicies(PolicyChange change) {
    return change.added().all().stream().map(TrialComparison::nameOf);
  }

  /**
   * Never waits.
   *
   * @param atMost a bound on the parsed size of the review, which serves while few requests wait
   * @param bytes gives that size, at the cost of reading the body again
   */
  public void offer(
      TrialPolicies trial, AnsweredRequest answered, long atMost, LongSupplier bytes) {
    TrialTally tally = tally(trial.set(), trial.trial());
    long now = System.nanoTime();
    Lane lane = trial.tenant() ? tenants : fleet;
    long size =
        OVERHEAD
            + (lane.queue.hasAmpleRoomFor(atMost) ? atMost : bytes.getAsLong())
            + RecordSizeEstimator.of(answered.decision().results(), answered.reads());
    tally.queued(now);
    lane.start();
    if (!lane.queue.offer(new Job(answered, trial.change(), tally, now), trial.set(), size)) {
      tally.dropped();
    }
  }

  private void compare(Job job) {
    try {
      new TrialComparison(job.answered, job.change, job.tally, Deadline.in(TIME_LIMIT)).compare();
      job.tally.compared(job.queuedAt);
    } catch (RuntimeException | Error fault) {
      job.tally.dropped();
      if (!faultLogged.getAndSet(true)) {
        LOG.atError()
            .addKeyValue(LogKeys.FAULT, DecisionLog.origin(fault))
            .log("internal error in a trial");
      }
    }
  }

  @Override
  public void close() {
    fleet.queue.close();
    tenants.queue.close();
  }

  private final class Lane {
    final RecordQueue<Job> queue;
    private final String name;
    private final AtomicBoolean started = new AtomicBoolean();

    Lane(String name, long bytes) {
      this.name = name;
      this.queue = new RecordQueue<>(bytes);
    }

    void start() {
      if (!started.get() && !started.getAndSet(true)) {
        Threads.create(name, this::work).start();
      }
    }

    private void work() {
      try {
        while (queue.awaitBatch(BATCH_WAIT)) {
          for (Job job = queue.poll(); job != null; job = queue.poll()) {
            compare(job);
          }
        }
      } catch (InterruptedException stopped) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
