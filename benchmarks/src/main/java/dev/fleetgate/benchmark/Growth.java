package dev.fleetgate.benchmark;

import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** How a review's cost grows with the policies, the clusters and its own size. */
final class Growth {
  private static final int CLUSTERS = 1000;

  private Growth() {}

  static void withPolicies(Bench bench, Report report) throws IOException {
    Subject few = bench.cel();
    try (Subject many = bench.gateway(1, Rules.cel(20) + Rules.forOtherKinds(1000)).warm()) {
      double times = times(many, few);
      report.target(
          "CPU per review, 1,000 more policies for other kinds",
          "1.1 times",
          times <= 1.1,
          "%.2f times",
          times);
    }
  }

  static void withClusters(Bench bench, Report report) throws IOException {
    Subject one = bench.cel();
    long launch = System.nanoTime();
    Bench.Started started = bench.start(CLUSTERS, Rules.cel(20), Bench.ONE_GIBIBYTE);
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> synced(started.endpoint()) == CLUSTERS);
    double seconds = (System.nanoTime() - launch) / 1e9;
    try (Subject fleet = new Subject(started.server(), Pods.USUAL).warm()) {
      List<Route> asMany = Collections.nCopies(CLUSTERS, one.server().routes().get(0));
      Server wide = new Server(one.server().process(), one.server().authority(), asMany);
      List<Subject.Cost> costs = Subject.costs(fleet, one, new Subject(wide, Pods.USUAL).warm());
      double times = costs.get(0).times(costs.get(2));
      long threads = fleet.server().threads();
      report.target(
          "1,000 live clusters of 100 namespaces, in 1 GiB of heap",
          "synced in 60 s, under 100 threads",
          seconds <= 60 && threads < 100,
          "%.0f s, %d threads; %d MiB of live heap, from %d with one",
          seconds,
          threads,
          fleet.server().liveHeapMebibytes(),
          one.server().liveHeapMebibytes());
      report.target(
          "The same: CPU per review",
          "1.15 times that with one on as many connections",
          times <= 1.15,
          "%.2f times; %.2f times that with one on 8 connections",
          times,
          costs.get(0).times(costs.get(1)));
    }
  }

  private static long synced(Endpoint gateway) {
    return gateway.status().at("clusters").items().stream()
        .flatMap(cluster -> cluster.at("caches").items().stream())
        .filter(cache -> cache.at("state").text().equals("synced"))
        .count();
  }

  static void withSize(Bench bench, Report report) {
    List<Review> large = Pods.ofContainers(400, 43, 47);
    double size = Pods.meanBytes(large) / Pods.meanBytes(Pods.USUAL);
    double cel = times(new Subject(bench.cel().server(), large).warm(), bench.cel());
    double rego = times(new Subject(bench.rego().server(), large).warm(), bench.rego());
    report.target(
        Report.text("CPU for a review of %.1f times the size (45 containers)", size),
        "12 times",
        Math.max(cel, rego) <= 12,
        "%.1f times with CEL, %.1f with Rego",
        cel,
        rego);
  }

  private static double times(Subject subject, Subject base) {
    List<Subject.Cost> costs = Subject.costs(subject, base);
    return costs.get(0).times(costs.get(1));
  }
}
