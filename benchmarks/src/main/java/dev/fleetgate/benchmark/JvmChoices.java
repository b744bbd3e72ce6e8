package dev.fleetgate.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;

/** The image's JVM beside the same with another collector, or with the larger object headers. */
final class JvmChoices {
  private static final List<String> OTHERS =
      List.of("-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:-UseCompactObjectHeaders");

  /** Allows for the difference between two JVMs that run the same code. */
  private static final double TOLERANCE = 0.95;

  private static final int PER_SECOND = 1000;
  private static final Duration LENGTH = Duration.ofSeconds(15);

  private JvmChoices() {}

  static void measure(Bench bench, Report report) throws IOException {
    try (Subject image = warm(bench, List.of())) {
      for (String option : OTHERS) {
        try (Subject other = warm(bench, List.of(option))) {
          List<Subject.Cost> costs = Subject.costs(other, image);
          double times = costs.get(0).times(costs.get(1));
          report.target(
              "CPU per review with `" + option + "`",
              "no less than " + TOLERANCE + " times the image's",
              times >= TOLERANCE,
              "%.2f times; p99.9 %.1f ms, from %.1f; %d MiB of live heap, from %d",
              times,
              tail(other),
              tail(image),
              other.server().liveHeapMebibytes(),
              image.server().liveHeapMebibytes());
        }
      }
    }
  }

  /** Without the cache, which fits only one size of header. */
  private static Subject warm(Bench bench, List<String> options) throws IOException {
    Launch launch = Images.withoutCache().with(Bench.ONE_GIBIBYTE).with(options);
    Server server = bench.start(launch, 10, Footprint.POLICIES, UnaryOperator.identity()).server();
    return new Subject(server, Pods.USUAL).warm();
  }

  private static double tail(Subject subject) {
    try (Caller caller = new Caller(subject.server(), 32, Pods.USUAL)) {
      return caller.atRate(PER_SECOND, LENGTH).whole().latency(99.9);
    }
  }
}
