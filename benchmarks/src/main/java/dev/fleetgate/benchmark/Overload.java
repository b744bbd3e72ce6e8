package dev.fleetgate.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Twice the load that the gateway can carry. It has cores of its own, or the load would take them.
 */
final class Overload {
  /** Enough work for each review that the caller can outrun the gateway. */
  private static final String POLICIES = Rules.cel(60) + Rules.rego(60);

  /** Enough that no review waits for a connection, as none does in an API server. */
  private static final int CONNECTIONS = 3000;

  private static final Duration THIRD = Duration.ofSeconds(20);

  private static final int TIMEOUT_MILLISECONDS = 3000;

  private Overload() {}

  @SuppressWarnings("try") // The partition acts by being open.
  static void measure(Bench bench, Report report) throws IOException {
    List<String> options = new ArrayList<>(Footprint.IN_A_CONTAINER);
    options.add("-XX:ActiveProcessorCount=" + Partition.CORES_OF_SERVER);
    // Or a full collection leaves up to 5% of the heap as filler, which counts as live.
    options.add("-XX:MarkSweepDeadRatio=0");
    try (Server server = bench.start(10, POLICIES, options).server();
        Caller caller =
            new Caller(new Subject(server, Pods.USUAL).warm().server(), CONNECTIONS, Pods.USUAL);
        Partition unused = new Partition(server)) {
      double rate = 2 * caller.flatOut(32, Duration.ofSeconds(10)).whole().rate();
      caller.atRate(rate, THIRD);
      long early = server.liveHeapMebibytes();
      Tally tally = caller.atRate(rate, THIRD.multipliedBy(2));
      long late = server.liveHeapMebibytes();
      report.target(
          Report.text("Twice the load that it can carry (%,.0f a second)", rate),
          "sheds at once; 40% get a verdict",
          tally.shed() > 0
              && tally.judged() >= 0.4 * tally.all()
              && tally.unavailable() == 0
              && tally.latency(100) < TIMEOUT_MILLISECONDS
              && tally.latencyOfShed(50) < 10,
          "%.0f%% get 429 (p50 %.1f ms, p99 %.0f), %.0f%% a verdict (within %.1f s), %d a 503",
          100.0 * tally.shed() / tally.all(),
          tally.latencyOfShed(50),
          tally.latencyOfShed(99),
          100.0 * tally.judged() / tally.all(),
          tally.latency(100) / 1000,
          tally.unavailable());
      report.target(
          "The same: memory",
          "flat",
          late <= 1.05 * early,
          "%d MiB of live heap after 20 s, %d after 60 s; %d MiB resident at most",
          early,
          late,
          server.peakResidentMebibytes());
    }
  }
}
