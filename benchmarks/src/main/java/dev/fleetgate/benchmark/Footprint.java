package dev.fleetgate.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;

/** A small fleet's start and memory, with the JVM set up as in a container of 512 MiB. */
final class Footprint {
  static final List<String> IN_A_CONTAINER =
      List.of("-XX:MaxRAM=512m", "-XX:MaxRAMPercentage=55", "-XX:+UseSerialGC");

  static final String POLICIES = Rules.cel(25) + Rules.rego(25);
  private static final int STARTS = 3;

  /** The slowest of some starts. */
  private record Start(double secondsUntilReady, double millisOfFirstReview) {}

  private Footprint() {}

  static void measure(Bench bench, Report report) throws IOException {
    Launch image = bench.images().built().with(IN_A_CONTAINER);
    Launch bare = Images.withoutCache().with(IN_A_CONTAINER);
    // The first start warms the caller up, which then serves the others.
    Server loaded = bench.start(10, POLICIES, IN_A_CONTAINER).server();
    try (Caller caller = new Caller(loaded, 200, Pods.USUAL)) {
      try (loaded) {
        caller.flatOut(32, Duration.ofSeconds(45)).whole();
        report.target(
            "10 clusters and 50 policies: resident memory under load",
            "512 MiB",
            loaded.peakResidentMebibytes() <= 512,
            "%d MiB at most",
            loaded.peakResidentMebibytes());
      }
      report(start(bench, caller, image), start(bench, caller, bare), report);
    }
  }

  private static void report(Start cached, Start bare, Report report) {
    report.target(
        "The same: ready, in the slowest of 3 starts",
        "5 s",
        cached.secondsUntilReady <= 5,
        "%.1f s; %.1f without the image's cache",
        cached.secondsUntilReady,
        bare.secondsUntilReady);
    report.target(
        "The same: the first review, with its handshake",
        "100 ms",
        cached.millisOfFirstReview < 100,
        "%.0f ms; %.0f without the cache",
        cached.millisOfFirstReview,
        bare.millisOfFirstReview);
  }

  private static Start start(Bench bench, Caller caller, Launch launch) throws IOException {
    double ready = 0;
    double first = 0;
    for (int i = 0; i < STARTS; i++) {
      Bench.Started started = bench.start(launch, 10, POLICIES, UnaryOperator.identity());
      try (Server server = started.server()) {
        ready = Math.max(ready, started.untilReady().toMillis() / 1e3);
        first = Math.max(first, caller.open(server.routes().get(0)).whole().latency(100));
      }
    }
    return new Start(ready, first);
  }
}
