package dev.fleetgate.gateway.admin.traffic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.fleetgate.gateway.telemetry.metrics.ClusterMetrics;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The fleet's recent request counts, sampled off the request path. Not for an event loop. */
public final class Traffic {
  public static final int STEP_SECONDS = 60;
  public static final int STEPS = 60;

  /**
   * Each cluster's steps, oldest first. The times are in seconds of the epoch.
   *
   * @param start when the first step began
   * @param countedFrom when this replica began to count
   * @param refusals the HTTP status for each cluster whose last call was refused
   */
  public record History(
      long start,
      long countedFrom,
      long now,
      Map<String, List<ReviewCounts>> clusters,
      Map<String, Integer> refusals) {}

  private final Supplier<Map<String, ClusterMetrics>> clusters;
  private final InstantSource clock;
  private final long countedFrom;

  /** Not by name: a cluster that is removed and comes back has new counters. */
  private final Map<ClusterMetrics, TrafficRingBuffer> rings = new HashMap<>();

  private long step;

  public Traffic(Supplier<Map<String, ClusterMetrics>> clusters, InstantSource clock) {
    this.clusters = clusters;
    this.clock = clock;
    this.countedFrom = clock.instant().getEpochSecond();
  }

  /** Call this many times per step. */
  public synchronized void sample() {
    sample(clusters.get().values());
  }

  private void sample(Collection<ClusterMetrics> present) {
    // If the clock is set back, wait for it to catch up, unless that takes longer than all steps.
    long now = clock.instant().getEpochSecond() / STEP_SECONDS;
    step = step - now > STEPS ? now : Math.max(step, now);
    rings.keySet().retainAll(Set.copyOf(present));
    for (ClusterMetrics metrics : present) {
      rings
          .computeIfAbsent(metrics, unused -> new TrafficRingBuffer(step))
          .sample(step, ReviewCounts.of(metrics));
    }
  }

  public synchronized History history() {
    Map<String, ClusterMetrics> present = clusters.get();
    sample(present.values());
    Map<String, List<ReviewCounts>> steps = new LinkedHashMap<>();
    present.forEach(
        (name, metrics) -> steps.put(name, requireNonNull(rings.get(metrics)).oldestFirst()));
    Map<String, Integer> refusals =
        Maps.filterValues(
            Maps.transformValues(present, ClusterMetrics::standingRefusal), code -> code != 0);
    return new History(
        (step - STEPS + 1) * STEP_SECONDS,
        countedFrom,
        clock.instant().getEpochSecond(),
        steps,
        new HashMap<>(refusals));
  }
}
