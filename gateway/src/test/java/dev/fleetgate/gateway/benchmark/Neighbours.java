package dev.fleetgate.gateway.benchmark;

import java.util.concurrent.CompletableFuture;
import java.time.Duration;
import java.io.IOException;
import java.util.List;
/** What one cluster's misbehaviour does to another's latency. */
final class Neighbours {
  private static final double QUIET_RATE = 200;
  private static final int ROUNDS = 3;
  private static final Duration ROUND = Duration.ofSeconds(8);
  private static final Duration LEAD = Duration.ofSeconds(1);

  /** The lookups of one cluster that may run at once, as docs/clusters.md says. */
  private static final int LOOKUPS_AT_ONCE = 32;

  private Neighbours() {}

  static void measure(Bench bench, Report report) throws IOException {
    List<Review> pods = Pods.usual();
    try (Server server = bench.gateway(2, Rules.cel(20) + Rules.rego(20));
        Caller quiet = new Caller(server, server.routes().subList(0, 1), 16, pods)) {
      quiet.warmUp(8, Peers.WARM);
      beside(server, quiet, "floods on 256 connections", 256, pods, report);
      beside(server, quiet, "sends Pods of 1 MB on 32", 32, Pods.ofContainers(20, 1200, 1200), report);
      long before = lookups(bench);
      long start = System.nanoTime();
      int asked =
          beside(server, quiet, "names unknown namespaces on 256", 256, Pods.inUnknownNamespaces(), report);
      long lookups = lookups(bench) - before;
      System.err.println(asked + " " + lookups + " " + (System.nanoTime() - start) / 1e9);
    }
  }

  /** Returns how many reviews the other cluster sent. */
  private static int beside(
      Server server, Caller quiet, String deed, int connections, List<Review> reviews, Report report) {
    Tally alone = new Tally();
    Tally crowded = new Tally();
    Tally floods = new Tally();
    try (Caller flooder = new Caller(server, server.routes().subList(1, 2), connections, reviews)) {
      flooder.flatOut(connections, ROUND.multipliedBy(2));
      for (int i = 0; i < ROUNDS; i++) {
        alone.add(quiet.atRate(QUIET_RATE, ROUND).whole());
        CompletableFuture<Tally> flood =
            CompletableFuture.supplyAsync(
                () -> flooder.flatOut(connections, ROUND.plus(LEAD)), task -> new Thread(task).start());
        quiet.atRate(QUIET_RATE, LEAD);
        crowded.add(quiet.atRate(QUIET_RATE, ROUND).whole());
        floods.add(flood.join());
      }
    }
    report.target(
        "p99 while another cluster " + deed,
        "2 times",
        crowded.latency(99) <= 2 * alone.latency(99),
        "%.1f times: %.1f ms, from %.1f (p50 %.2f from %.2f; %d judged %d shed %d unavailable)",
        crowded.latency(99) / alone.latency(99),
        crowded.latency(99),
        alone.latency(99), crowded.latency(50), alone.latency(50), floods.judged(), floods.shed(), floods.unavailable());
    return floods.all();
  }

  /** As the API server counts them. */
  private static long lookups(Bench bench) {
    return bench.api().get("/metrics").body().lines()
        .filter(line -> line.startsWith("apiserver_request_total{code=\"404\""))
        .filter(line -> line.contains("resource=\"namespaces\""))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }
}
