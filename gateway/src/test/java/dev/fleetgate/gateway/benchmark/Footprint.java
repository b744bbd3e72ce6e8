package dev.fleetgate.gateway.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A small fleet's start and memory, with the JVM set up as in a container of 512 MiB. */
final class Footprint {
  static final List<String> IN_A_CONTAINER =
      List.of("-XX:MaxRAM=512m", "-XX:MaxRAMPercentage=60", "-XX:+UseSerialGC");

  private static final String POLICIES = Rules.cel(25) + Rules.rego(25);
  private static final int STARTS = 3;

  /** The slowest of some starts. */
  private record Start(double secondsUntilReady, double millisOfFirstReview) {}

  private Footprint() {}

  static void measure(Bench bench, Report report) throws IOException {
    List<String> image =
        Stream.concat(IN_A_CONTAINER.stream(), Stream.of(bench.classArchive())).toList();
    // The first start warms the caller up.
    try (Server server = bench.start(10, POLICIES, image).server();
        Caller caller = new Caller(server, 200, Pods.USUAL)) {
      caller.flatOut(32, Duration.ofSeconds(45)).whole();
      report.target(
          "10 clusters and 50 policies: resident memory under load",
          "512 MiB",
          server.peakResidentMebibytes() <= 512,
          "%d MiB at most",
          server.peakResidentMebibytes());
    }
    Start archived = start(bench, image);
    Start bare = start(bench, IN_A_CONTAINER);
    report.target(
        "The same: ready, in the slowest of 3 starts",
        "5 s",
        archived.secondsUntilReady <= 5,
        "%.1f s; %.1f without the image's class archive",
        archived.secondsUntilReady,
        bare.secondsUntilReady);
    report.target(
        "The same: the first review, with its handshake",
        "100 ms",
        archived.millisOfFirstReview < 100,
        "%.0f ms; %.0f without the archive",
        archived.millisOfFirstReview,
        bare.millisOfFirstReview);
  }

  private static Start start(Bench bench, List<String> javaOptions) throws IOException {
    double ready = 0;
    double first = 0;
    for (int i = 0; i < STARTS; i++) {
      Bench.Started started = bench.start(10, POLICIES, javaOptions);
      try (Server server = started.server();
          Caller caller = new Caller(server, 1, Pods.USUAL)) {
        ready = Math.max(ready, started.untilReady().toMillis() / 1e3);
        first = Math.max(first, caller.opening().whole().latency(100));
      }
    }
    return new Start(ready, first);
  }
}
