package dev.fleetgate.benchmark;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * How soon a new replica is ready, and what its first reviews cost, at the chart's memory limit.
 */
final class NewReplica {
  private static final List<String> CHART_LIMIT =
      List.of("-XX:MaxRAM=2g", "-XX:MaxRAMPercentage=55");
  private static final int CLUSTERS = 10;
  private static final int STARTS = 5;
  private static final int IN_FLIGHT = 8;
  private static final String LONG_WARM_UP = "30s";

  /** The starts of one kind of replica, in seconds. */
  private record Starts(
      Launch launch, UnaryOperator<String> config, List<Double> ready, List<Double> firstCpu) {
    Starts(Launch launch, UnaryOperator<String> config) {
      this(launch.with(CHART_LIMIT), config, new ArrayList<>(), new ArrayList<>());
    }

    void add(Bench bench) throws IOException {
      Bench.Started started = bench.start(launch, CLUSTERS, Footprint.POLICIES, config);
      try (Server server = started.server()) {
        ready.add(started.untilReady().toMillis() / 1e3);
        firstCpu.add(cpuOfAllReviews(server));
      }
    }
  }

  private NewReplica() {}

  static void measure(Path baseline, Bench bench, Report report) throws IOException {
    Starts built = new Starts(bench.images().built(), UnaryOperator.identity());
    Starts bare = new Starts(Images.withoutCache(), UnaryOperator.identity());
    Starts released = new Starts(bench.images().released(baseline), UnaryOperator.identity());
    Starts patient =
        new Starts(
            bench.images().built(),
            config -> config.replace("admission: {", "admission: {warmUp: " + LONG_WARM_UP + ", "));
    // This goes first, as it warms the caller up too.
    double warm = cpuWhenWarm(bench, built);
    for (int i = 0; i < STARTS; i++) {
      for (Starts each : List.of(built, bare, released)) {
        each.add(bench);
      }
    }
    patient.add(bench);

    double times = median(built.ready) / median(released.ready);
    report.target(
        "Time to ready, 10 clusters and 50 policies",
        "0.5 times the released jar's",
        times <= 0.5,
        "%.2f times: %.1f s and %.1f s; %.1f s without the cache",
        times,
        median(built.ready),
        median(released.ready),
        median(bare.ready));
    double first = median(built.firstCpu);
    report.target(
        "The same: CPU for the first 4,000 reviews",
        "1.4 times a warm replica's",
        first <= 1.4 * warm,
        "%.1f times: %.1f s and %.1f s; %.1f s without the cache, %.1f s for the released jar, %.1f s after a warm-up of %s",
        first / warm,
        first,
        warm,
        median(bare.firstCpu),
        median(released.firstCpu),
        median(patient.firstCpu),
        LONG_WARM_UP);
  }

  private static double cpuWhenWarm(Bench bench, Starts kind) throws IOException {
    Server server = bench.start(kind.launch, CLUSTERS, Footprint.POLICIES, kind.config).server();
    try (server) {
      new Subject(server, Pods.USUAL).warm();
      List<Double> cpus = new ArrayList<>();
      for (int i = 0; i < STARTS; i++) {
        cpus.add(cpuOfAllReviews(server));
      }
      return median(cpus);
    }
  }

  /** Of the whole process, on new connections, each of which opens with a review. */
  private static double cpuOfAllReviews(Server server) {
    Duration before = server.cpu();
    try (Caller caller = new Caller(server, CLUSTERS, Pods.USUAL)) {
      caller.flatOut(IN_FLIGHT, Pods.USUAL.size() - CLUSTERS).whole();
      return server.cpu().minus(before).toMillis() / 1e3;
    }
  }

  private static double median(List<Double> values) {
    return Quantiles.median().compute(values);
  }
}
