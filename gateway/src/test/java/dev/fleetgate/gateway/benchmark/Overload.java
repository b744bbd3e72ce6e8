package dev.fleetgate.gateway.benchmark;

import java.io.IOException;
import java.time.Duration;

/** Twice the load that the gateway can carry. */
final class Overload {
  /** Enough work for each review that the caller, on the same cores, can outrun the gateway. */
  private static final String POLICIES = Rules.cel(60) + Rules.rego(60);

  /** Enough that no review waits for a connection, as none does in an API server. */
  private static final int CONNECTIONS = 3000;

  private static final Duration THIRD = Duration.ofSeconds(20);

  private Overload() {}

  static void measure(Bench bench, Report report) throws IOException {
    try (Server server = bench.start(10, POLICIES, Footprint.AS_IN_THE_IMAGE).server();
        Caller caller =
            new Caller(new Subject(server, Pods.USUAL).warm().server(), CONNECTIONS, Pods.USUAL)) {
      double rate = 2 * caller.flatOut(32, Duration.ofSeconds(10)).whole().rate();
      caller.atRate(rate, THIRD);
      long early = server.residentMebibytes();
      Tally tally = caller.atRate(rate, THIRD.multipliedBy(2));
      long late = server.residentMebibytes();
      report.target(
          "Twice the load that it can carry",
          "sheds at once; memory flat",
          tally.shed() > 0
              && tally.unavailable() == 0
              && tally.latencyOfShed(99) < 100
              && late <= 1.05 * early,
          "of %,.0f a second, %.0f%% judged (p99 %.0f ms), %.0f%% shed (p99 %.0f ms), %d unavailable;"
              + " resident %d MiB after 20 s, %d after 60",
          rate,
          100.0 * tally.judged() / tally.all(),
          tally.latency(99),
          100.0 * tally.shed() / tally.all(),
          tally.latencyOfShed(99),
          tally.unavailable(),
          early,
          late);
    }
  }
}
