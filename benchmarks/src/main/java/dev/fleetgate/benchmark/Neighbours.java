package dev.fleetgate.benchmark;

import dev.fleetgate.registry.testbed.ControlPlane;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What one cluster's misbehaviour does to another's latency. */
final class Neighbours {
  private static final double QUIET_RATE = 200;
  private static final int ROUNDS = 3;
  private static final Duration ROUND = Duration.ofSeconds(5);
  private static final Duration LEAD = Duration.ofSeconds(1);
  private static final Duration WARM_UP = Duration.ofSeconds(15);

  /** Those of one cluster, as docs/clusters.md states. */
  private static final int LOOKUPS_AT_ONCE = 32;

  /** The API server counts all its readers: also itself, the other gateways, and the scrape. */
  private static final int OTHER_READS = 8;

  private final Server server;

  /** It shares only the machine with the flood, so it shows what no gateway could avoid. */
  private final Server bystander;

  private final Report report;

  private Neighbours(Server server, Server bystander, Report report) {
    this.server = server;
    this.bystander = bystander;
    this.report = report;
  }

  static void measure(Bench bench, Report report) throws IOException {
    try (Subject gateway = bench.gateway(2, Rules.rego(20)).warm()) {
      Neighbours neighbours = new Neighbours(gateway.server(), bench.rego().server(), report);
      neighbours.latency("floods, on 256 connections", 256, Pods.USUAL);
      neighbours.latency("sends Pods of 1 MB, on 32", 32, Pods.ofContainers(20, 1100, 1100));
      List<Review> unknown = Pods.inUnknownNamespaces();
      neighbours.latency("names unknown namespaces, on 256", 256, unknown);
      neighbours.lookups(bench.api(), unknown);
    }
  }

  private void latency(String deed, int connections, List<Review> reviews) {
    Tally alone = new Tally();
    Tally crowded = new Tally();
    Tally apart = new Tally();
    Tally floods = new Tally();
    try (Caller quiet = new Caller(server, server.routes().subList(0, 1), 16, Pods.USUAL);
        Caller elsewhere = new Caller(bystander, 16, Pods.USUAL);
        Caller flooder = flooder(connections, reviews)) {
      flooder.flatOut(connections, WARM_UP);
      for (int i = 0; i < ROUNDS; i++) {
        quiet.atRate(QUIET_RATE, LEAD);
        alone.add(quiet.atRate(QUIET_RATE, ROUND).whole());
        CompletableFuture<Tally> flood =
            flood(flooder, connections, ROUND.multipliedBy(2).plus(LEAD));
        quiet.atRate(QUIET_RATE, LEAD);
        crowded.add(quiet.atRate(QUIET_RATE, ROUND).whole());
        apart.add(elsewhere.atRate(QUIET_RATE, ROUND).whole());
        floods.add(flood.join());
      }
    }
    report.target(
        "p99 while another cluster " + deed,
        "1.3 times that at a gateway of its own",
        crowded.latency(99) <= 1.3 * apart.latency(99) && floods.judged() > 0,
        "%.1f times: %.1f ms against %.1f, from %.1f without the flood; %.0f%% of the flood judged",
        crowded.latency(99) / apart.latency(99),
        crowded.latency(99),
        apart.latency(99),
        alone.latency(99),
        100.0 * floods.judged() / floods.all());
  }

  private void lookups(ControlPlane api, List<Review> unknown) {
    int connections = 1000;
    try (Caller flooder = flooder(connections, unknown)) {
      CompletableFuture<Tally> flood = flood(flooder, connections, WARM_UP);
      long most = 0;
      while (!flood.isDone()) {
        most = Math.max(most, readsInFlight(api));
      }
      flood.join();
      report.target(
          "Reads at the API server, for unknown namespaces on 1,000 connections",
          "bounded",
          most > OTHER_READS && most <= LOOKUPS_AT_ONCE + OTHER_READS,
          "%d at once at most, from all its clients",
          most);
    }
  }

  /** The most in the last second. */
  private static long readsInFlight(ControlPlane api) {
    String series = "apiserver_current_inflight_requests{request_kind=\"readOnly\"} ";
    return api.get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(series))
        .mapToLong(line -> Long.parseLong(line.substring(series.length())))
        .findFirst()
        .orElseThrow();
  }

  private Caller flooder(int connections, List<Review> reviews) {
    return new Caller(server, server.routes().subList(1, 2), connections, reviews);
  }

  private static CompletableFuture<Tally> flood(Caller flooder, int connections, Duration length) {
    return CompletableFuture.supplyAsync(
        () -> flooder.flatOut(connections, length), task -> new Thread(task).start());
  }
}
