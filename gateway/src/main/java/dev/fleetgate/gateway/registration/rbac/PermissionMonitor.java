package dev.fleetgate.gateway.registration.rbac;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.policyset.TrialPolicies;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.registry.CacheStatus;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the permissions that the gateway's role lacks, for the status. It asks a cluster when its
 * policies change or a cache is refused, again while anything is missing, and otherwise hourly.
 */
public final class PermissionMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(PermissionMonitor.class);
  private static final int MAX_CONCURRENT = 8;
  private static final int MAX_NAMED_CLUSTERS = 20;

  /** The first check waits, so that it does not compete with the caches of a start. */
  private static final long FIRST = Duration.ofMinutes(1).toNanos();

  private static final long SOONEST = Duration.ofSeconds(5).toNanos();
  private static final long LAST_RETRY = Duration.ofMinutes(5).toNanos();
  private static final long OTHERWISE = Duration.ofHours(1).toNanos();

  private final Map<String, Tracked> clusters = new ConcurrentHashMap<>();

  /** When one of these changes, the answer may have changed. */
  private record Inputs(
      PolicyIndex policies,
      List<TrialPolicies> trials,
      ClusterConfig config,
      AuditSettings audit,
      long refusedCaches) {
    static Inputs of(ClusterContext cluster) {
      return new Inputs(
          cluster.policies().engine().policies(),
          cluster.policies().trials(),
          cluster.policies().config(),
          cluster.compiled().audit(),
          cluster.state().caches().stream()
              .filter(cache -> cache.state() == CacheStatus.State.FORBIDDEN)
              .count());
    }
  }

  private static final class Tracked {
    Inputs inputs;
    long dueAt;
    long startedAt;
    long retry = SOONEST;
    @Nullable Future<List<Permission>> check;
    volatile List<Permission> missing = List.of();

    Tracked(Inputs inputs, long now) {
      this.inputs = inputs;
      this.dueAt = inputs.refusedCaches > 0 ? now : now + FIRST;
      this.startedAt = now - SOONEST;
    }
  }

  /** For one thread at a time. It may link policies, but waits for no cluster. */
  public void tick(Fleet fleet, long now) {
    Map<String, ClusterContext> live = fleet.liveClusters();
    clusters.keySet().retainAll(live.keySet());
    live.forEach((name, cluster) -> update(name, Inputs.of(cluster), now));
    long running = clusters.values().stream().filter(each -> each.check != null).count();
    clusters.entrySet().stream()
        .filter(entry -> entry.getValue().check == null && now - entry.getValue().dueAt >= 0)
        .sorted(Comparator.comparingLong(entry -> entry.getValue().dueAt - now))
        .limit(MAX_CONCURRENT - running)
        .forEach(entry -> start(entry.getValue(), requireNonNull(live.get(entry.getKey())), now));
  }

  private void update(String name, Inputs inputs, long now) {
    Tracked tracked = clusters.computeIfAbsent(name, unused -> new Tracked(inputs, now));
    Future<List<Permission>> check = tracked.check;
    if (check != null && !check.isComplete()) {
      return;
    }
    if (check != null) {
      // A cluster that did not answer keeps its last result.
      List<Permission> missing = check.succeeded() ? check.result() : tracked.missing;
      if (!missing.isEmpty() && !missing.equals(tracked.missing)) {
        LOG.atWarn()
            .addKeyValue(LogKeys.CLUSTER, name)
            .addKeyValue(LogKeys.CAUSE, missing.get(0).toString())
            .log("missing permissions: {}; {}", missing.size(), command(List.of(name)));
      }
      tracked.missing = missing;
      tracked.check = null;
      boolean granted = check.succeeded() && missing.isEmpty();
      tracked.dueAt = now + (granted ? OTHERWISE : tracked.retry);
      // A role may be narrow on purpose, so the retries slow down.
      tracked.retry = granted ? SOONEST : Math.min(LAST_RETRY, 2 * tracked.retry);
    }
    if (!inputs.equals(tracked.inputs)) {
      tracked.inputs = inputs;
      tracked.retry = SOONEST;
      tracked.dueAt =
          now + Math.min(tracked.dueAt - now, Math.max(0, tracked.startedAt + SOONEST - now));
    }
  }

  private static void start(Tracked tracked, ClusterContext cluster, long now) {
    tracked.startedAt = now;
    tracked.check =
        RequiredPermissions.of(cluster.compiled(), cluster.policies(), false, cluster::api)
            .compose(required -> new PermissionCheck(cluster.api(), null).missing(required));
  }

  /** As of the last check. Safe on any thread. */
  public List<Permission> missing(String cluster) {
    Tracked tracked = clusters.get(cluster);
    return tracked == null ? List.of() : tracked.missing;
  }

  /** The one command that grants what any cluster lacks; empty if none lacks anything. */
  public String fix() {
    List<String> lacking =
        clusters.keySet().stream().filter(name -> !missing(name).isEmpty()).sorted().toList();
    return lacking.isEmpty() ? "" : command(lacking);
  }

  private static String command(List<String> names) {
    return "run: fleetgate register --config FILE %s --rbac --apply --kubeconfig ADMIN_KUBECONFIG"
        .formatted(
            names.size() > MAX_NAMED_CLUSTERS
                ? "--all"
                : "--cluster " + String.join(" --cluster ", names));
  }

  public void bind(Metrics metrics) {
    metrics.gauge(
        "missing_permissions",
        "Permissions that a cluster's policies and settings need, and the gateway's role lacks",
        List.of(Metrics.CLUSTER),
        rows -> clusters.forEach((name, tracked) -> rows.add(tracked.missing.size(), name)));
  }
}
