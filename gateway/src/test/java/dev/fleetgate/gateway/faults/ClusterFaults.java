package dev.fleetgate.gateway.faults;

import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.registry.testbed.Proxy;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Strikes one cluster, waits for the gateway to notice, and mends it. */
record ClusterFaults(Served gateway, Load load, Member cluster, Member other) {
  private static final Duration NOTICING = Duration.ofSeconds(20);

  /** Long enough that a cache which was wrongly kept in use gives answers that are too old. */
  private static final Duration PAST_STALENESS = Member.MAX_STALENESS.plusSeconds(2);

  /** Long enough for the other cluster's last fault to be no excuse any more. */
  private static final Duration SHORTEST = Checker.RECOVERY.plusMillis(500);

  Strike strike(Fault fault, Duration extra) throws IOException, InterruptedException {
    gateway.awaitSynced(cluster);
    Duration from = Span.now();
    boolean silent = fault == Fault.BLACK_HOLE || fault == Fault.SILENT_WATCHES;
    Duration until = from.plus(silent ? PAST_STALENESS : SHORTEST).plus(extra);
    BooleanSupplier unavailable = () -> load.wasUnavailable(cluster.name, from);
    Proxy proxy = cluster.proxy;
    boolean noticed =
        switch (fault) {
          case API_SERVER_RESTART -> {
            synchronized (cluster) {
              // The gateway meets what it would without a proxy: no listener, then an unready one.
              proxy.refuse();
              cluster.api.restart();
              proxy.heal();
              cluster.api.awaitReady();
            }
            yield unavailable.getAsBoolean();
          }
          case REFUSED -> hold(proxy::refuse, until, unavailable, proxy::heal);
          case BLACK_HOLE -> hold(proxy::blackHole, until, unavailable, proxy::heal);
          case RBAC_REVOKED -> hold(cluster::allow, until, unavailable, this::restoreRole);
          case WATCH_FORBIDDEN ->
              hold(
                  () -> cluster.allow("get", "list"),
                  until,
                  () -> hasCache("forbidden"),
                  this::restoreRole);
          case SWAPPED_KUBECONFIG ->
              hold(() -> cluster.leadTo(other), until, unavailable, this::restoreKubeconfig);
          case SILENT_WATCHES -> keepUp(proxy::silenceWatches, until, () -> hasCache("stale"));
          case EXPIRED_WATCH -> {
            int before = proxy.expiredWatches();
            yield keepUp(cluster.api::compact, until, () -> proxy.expiredWatches() > before);
          }
          case GATEWAY_RESTART, GOOD_RELOAD, BROKEN_RELOAD ->
              throw new IllegalArgumentException(fault + " strikes no cluster");
        };
    return new Strike(fault, cluster.name, Span.since(from), noticed);
  }

  private boolean hasCache(String state) {
    return gateway.cacheStates(cluster).contains(state);
  }

  private void restoreRole() {
    cluster.allow(Member.READING);
  }

  private void restoreKubeconfig() {
    cluster.leadTo(cluster);
    await().atMost(Jar.PATIENCE).until(() -> !gateway.distrusts(cluster));
  }

  private static boolean hold(Runnable fault, Duration until, BooleanSupplier effect, Runnable mend)
      throws InterruptedException {
    fault.run();
    boolean noticed = keepUp(() -> {}, until, effect);
    mend.run();
    return noticed;
  }

  private static boolean keepUp(Runnable fault, Duration until, BooleanSupplier effect)
      throws InterruptedException {
    boolean noticed = false;
    while (Span.now().compareTo(noticed ? until : until.plus(NOTICING)) < 0) {
      fault.run();
      noticed = noticed || effect.getAsBoolean();
      Thread.sleep(100);
    }
    return noticed;
  }
}
