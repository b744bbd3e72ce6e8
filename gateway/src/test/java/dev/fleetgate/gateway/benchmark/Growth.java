package dev.fleetgate.gateway.benchmark;

import java.time.Duration;
import dev.fleetgate.gateway.testing.Endpoint;
import java.io.IOException;
import java.util.List;
import static org.awaitility.Awaitility.await;
/** How a review's cost grows with the policies, the clusters and its own size. */
final class Growth {
  private static final int CLUSTERS = 1000;
  private static final String POLICIES = Rules.cel(20);

  private Growth() {}

  static void withPolicies(Bench bench, Report report) throws IOException {
    List<Review> pods = Pods.usual();
    try (Server few = bench.gateway(1, Rules.cel(20));
        Server many = bench.gateway(1, Rules.cel(20) + Rules.forOtherKinds(1000));
        Subject without = new Subject(few, pods).warmedBy(Peers.WARM);
        Subject with = new Subject(many, pods).warmedBy(Peers.WARM)) {
      Subject.measure(without, with);
      report.target(
          "CPU per review, 1,000 more policies for other kinds",
          "1.1 times",
          with.times(without) <= 1.1,
          "%.2f times",
          with.times(without));
    }
  }

  static void withClusters(Bench bench, Report report) throws IOException {
    List<Review> pods = Pods.usual();
    long launch = System.nanoTime();
    Bench.Started started = bench.start(CLUSTERS, POLICIES, Bench.ONE_GIBIBYTE);
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> synced(started.endpoint()) == CLUSTERS);
    double seconds = (System.nanoTime() - launch) / 1e9;
    try (Server many = started.server();
        Server one = bench.gateway(1, POLICIES);
        Subject alone = new Subject(one, pods).warmedBy(Peers.WARM);
        Subject fleet = new Subject(many, pods).warmedBy(Peers.WARM)) {
      Subject.measure(alone, fleet);
      long threads = many.threads();
      report.target(
          "1,000 live clusters of 100 namespaces, in 1 GiB of heap",
          "synced in 60 s, under 100 threads",
          seconds <= 60 && threads < 100,
          "%.0f s, %d threads, %d MiB of live heap",
          seconds,
          threads,
          many.liveHeapMebibytes());
      report.target(
          "CPU per review with those 1,000",
          "1.2 times that with one",
          fleet.times(alone) <= 1.2,
          "%.2f times (%.0f µs)",
          fleet.times(alone),
          fleet.cpu());
    }
  }

  private static long synced(Endpoint gateway) {
    return gateway.status().at("clusters").items().stream()
        .map(cluster -> cluster.at("caches").items())
        .filter(caches -> !caches.isEmpty())
        .filter(caches -> caches.stream().allMatch(each -> each.at("state").text().equals("synced")))
        .count();
  }

  static void withSize(Bench bench, Report report) throws IOException {
    List<Review> pods = Pods.usual();
    List<Review> large = Pods.ofContainers(400, 49, 53);
    double size = Pods.meanBytes(large) / Pods.meanBytes(pods);
    try (Server server = bench.gateway(1, Rules.cel(20) + Rules.rego(20));
        Subject usual = new Subject(server, pods).warmedBy(Peers.WARM);
        Subject tenfold = new Subject(server, large).warmedBy(Peers.WARM / 20)) {
      Subject.measure(usual, tenfold);
      report.target(
          "CPU for a review of ten times the size",
          "12 times",
          size >= 10 && tenfold.times(usual) <= 12,
          "%.1f times, for %.1f times the bytes and 25 times the containers",
          tenfold.times(usual),
          size);
    }
  }
}
