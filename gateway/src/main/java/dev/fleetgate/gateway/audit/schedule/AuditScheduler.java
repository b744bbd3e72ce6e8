package dev.fleetgate.gateway.audit.schedule;

import com.google.common.base.Stopwatch;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.fleetgate.gateway.audit.AuditCpuLimiter;
import dev.fleetgate.gateway.audit.AuditViolation;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.audit.ExemptionCounter;
import dev.fleetgate.gateway.audit.ExemptionId;
import dev.fleetgate.gateway.audit.ViolationSampler;
import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.leader.LeaderRole;
import dev.fleetgate.gateway.fleet.leader.Leadership;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.model.value.IntValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Audits each cluster that this replica leads, an interval after its last audit ended. */
public final class AuditScheduler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AuditScheduler.class);
  private static final Duration NEVER = Duration.ofSeconds(Long.MIN_VALUE);

  /** Guarded by the scheduler, except that {@code status} may be read without the lock. */
  private static final class Slot {
    volatile AuditStatus status = AuditStatus.NONE;
    @Nullable Thread thread;

    /** On the scheduler's uptime, which cannot jump as the system clock can. */
    Duration ended = NEVER;

    /** What the latest audit read. Another kubeconfig or snapshot may be another cluster. */
    @Nullable ClusterState state;

    /** The policies and files of the latest audit. */
    @Nullable AuditInputs inputs;

    Duration started = NEVER;

    /** An audit that is running may have missed what the next one was requested for. */
    boolean requested;
  }

  private final Leadership leadership;
  private final AuditRecorder recorder;
  private final Stopwatch uptime = Stopwatch.createStarted();
  private final AuditCpuLimiter limiter =
      new AuditCpuLimiter(Math.max(1, Runtime.getRuntime().availableProcessors() / 4));
  private final Map<String, Slot> slots = new ConcurrentHashMap<>();
  private int running;
  private boolean closed;

  public AuditScheduler(Leadership leadership, AuditRecorder recorder) {
    this.recorder = recorder;
    this.leadership = leadership;
  }

  /** By cluster name; empty unless audits are switched on. Safe on any thread. */
  public SortedMap<String, AuditStatus> statuses() {
    SortedMap<String, AuditStatus> statuses = new TreeMap<>();
    slots.forEach((name, slot) -> statuses.put(name, slot.status));
    return statuses;
  }

  /** Makes the cluster's next audit due at once. */
  public synchronized void request(String cluster) {
    Slot slot = slots.get(cluster);
    if (slot != null) {
      slot.requested = true;
    }
  }

  /** Starts what is due, the longest overdue first, and stops what is no longer this replica's. */
  public synchronized void tick(Fleet fleet) {
    AuditSettings settings = fleet.audit();
    Map<String, ClusterContext> clusters =
        settings.scheduled() && !closed ? fleet.clusters() : Map.of();
    slots.forEach(
        (name, slot) -> {
          if (!clusters.containsKey(name)) {
            stop(slot);
            slots.remove(name);
          }
        });
    Duration latest = uptime.elapsed().minus(settings.interval());
    List<Map.Entry<ClusterContext, Slot>> due = new ArrayList<>();
    for (ClusterContext cluster : clusters.values()) {
      Slot slot = slots.computeIfAbsent(cluster.name(), name -> new Slot());
      LeaderRole role =
          cluster.policies().config().isSnapshot()
              ? LeaderRole.LEADER
              : leadership.of(cluster.name());
      slot.status = slot.status.withRole(role);
      if (!role.equals(LeaderRole.LEADER)) {
        stop(slot);
        slot.state = null;
        slot.ended = NEVER;
      } else if (slot.thread == null
          && (slot.requested
              || slot.ended.compareTo(latest) < 0
              || !cluster.state().equals(slot.state)
              || isOutdated(slot, AuditInputs.of(cluster, fleet)))) {
        due.add(Map.entry(cluster, slot));
      }
    }
    due.stream()
        .sorted(Comparator.comparing(entry -> entry.getValue().ended))
        .limit(Math.max(0, settings.clustersAtOnce() - running))
        .forEach(entry -> start(entry.getKey(), entry.getValue(), fleet));
  }

  /**
   * It first rests as long as the last audit took, or a set that keeps changing would never let it.
   */
  private boolean isOutdated(Slot slot, AuditInputs present) {
    return !present.equals(slot.inputs)
        && uptime.elapsed().minus(slot.ended).compareTo(slot.ended.minus(slot.started)) >= 0;
  }

  private void start(ClusterContext cluster, Slot slot, Fleet fleet) {
    AuditInputs inputs = AuditInputs.of(cluster, fleet);
    Thread thread = Threads.create("audit", () -> run(cluster, inputs, slot, fleet));
    slot.inputs = inputs;
    slot.started = uptime.elapsed();
    running++;
    slot.requested = false;
    slot.thread = thread;
    slot.state = cluster.state();
    slot.status = slot.status.running(true);
    thread.start();
  }

  private static void stop(Slot slot) {
    if (slot.thread != null) {
      slot.thread.interrupt();
    }
  }

  private void run(ClusterContext cluster, AuditInputs inputs, Slot slot, Fleet fleet) {
    List<AuditViolation> examples = new ArrayList<>();
    Multiset<ExemptionId> lifted = HashMultiset.create();
    AuditStatus.Last last = null;
    try {
      AuditResult result =
          recorder.record(
              cluster,
              recording ->
                  AuditResult.run(
                      cluster.policies(),
                      cluster.state(),
                      cluster.facts(),
                      fleet.audit(),
                      limiter,
                      List.of(
                          new ViolationSampler(fleet.audit().examples(), examples::add),
                          new ExemptionCounter(lifted),
                          recording),
                      inputs.snapshotError()));
      last =
          new AuditStatus.Last(
              result, cluster.compiled().revision(), inputs, List.copyOf(examples), lifted);
      log(result);
    } catch (CancellationException stopped) {
      LOG.atInfo().addKeyValue(LogKeys.CLUSTER, cluster.name()).log("audit stopped");
    } finally {
      finish(slot, last);
    }
  }

  private synchronized void finish(Slot slot, AuditStatus.@Nullable Last last) {
    running--;
    slot.thread = null;
    if (!Thread.currentThread().isInterrupted()) {
      slot.ended = uptime.elapsed();
    }
    slot.status = last == null ? slot.status.running(false) : slot.status.withResult(last);
  }

  private static void log(AuditResult result) {
    ClusterAudit audit = result.audit();
    (audit.complete()
            ? LOG.atInfo()
            : LOG.atWarn().addKeyValue(LogKeys.CAUSE, audit.skipped().get(0).describe()))
        .addKeyValue(LogKeys.CLUSTER, audit.cluster())
        .addKeyValue(LogKeys.OBJECTS, new IntValue(audit.objects()))
        .addKeyValue(LogKeys.VIOLATIONS, new IntValue(audit.violations()))
        .log(audit.complete() ? "audit complete" : "audit incomplete");
    result
        .unpublished()
        .forEach(
            cause ->
                LOG.atWarn()
                    .addKeyValue(LogKeys.CLUSTER, audit.cluster())
                    .addKeyValue(LogKeys.CAUSE, cause)
                    .log("audit results not published"));
  }

  @Override
  public synchronized void close() {
    closed = true;
    slots.values().forEach(AuditScheduler::stop);
  }
}
