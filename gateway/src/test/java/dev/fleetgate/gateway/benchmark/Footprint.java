package dev.fleetgate.gateway.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** A small fleet's start and memory, with the JVM set up as in a container of 512 MiB. */
final class Footprint {
  static final List<String> AS_IN_THE_IMAGE =
      List.of("-XX:MaxRAM=512m", "-XX:MaxRAMPercentage=60", "-XX:+UseSerialGC");

  private static final int STARTS = 3;

  private Footprint() {}

  static void measure(Bench bench, Report report) throws IOException {
    List<Review> pods = Pods.USUAL;
    String policies = Rules.cel(25) + Rules.rego(25);
    double ready = 0;
    double first = 0;
    // The first start warms the caller up.
    try (Server server = bench.start(10, policies, AS_IN_THE_IMAGE).server();
        Caller caller = new Caller(server, 200, pods)) {
      caller.flatOut(32, Duration.ofSeconds(45)).whole();
      report.target(
          "10 clusters and 50 policies: resident memory under load",
          "512 MiB",
          server.peakResidentMebibytes() <= 512,
          "%d MiB at most",
          server.peakResidentMebibytes());
    }
    for (int i = 0; i < STARTS; i++) {
      Bench.Started started = bench.start(10, policies, AS_IN_THE_IMAGE);
      try (Server server = started.server();
          Caller caller = new Caller(server, 1, pods)) {
        ready = Math.max(ready, started.untilReady().toMillis() / 1e3);
        first = Math.max(first, caller.opening().whole().latency(100));
      }
    }
    report.target("The same: ready", "5 s", ready <= 5, "%.1f s in the slowest of 3 starts", ready);
    report.target(
        "The same: the first review, with its handshake",
        "100 ms",
        first < 100,
        "%.0f ms in the slowest of 3 starts",
        first);
  }
}
