package dev.fleetgate.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The image's JVM beside the same with another collector, larger object headers, or no cache. */
final class JvmChoices {
  /** Allows for the difference between two JVMs that run the same code. */
  private static final double TOLERANCE = 0.95;

  private static final int PER_SECOND = 1000;
  private static final Duration LENGTH = Duration.ofSeconds(15);

  private JvmChoices() {}

  static void measure(Bench bench, Report report) throws IOException {
    Launch built = bench.images().built();
    Map<String, Launch> others = new LinkedHashMap<>();
    others.put("the serial collector", built.with(List.of("-XX:+UseSerialGC")));
    others.put("the parallel collector", built.with(List.of("-XX:+UseParallelGC")));
    others.put("no cache", Images.withoutCache());
    // The cache fits only one size of header.
    others.put(
        "no cache and no compact headers",
        Images.withoutCache().with(List.of("-XX:-UseCompactObjectHeaders")));
    try (Subject image = warm(bench, built)) {
      for (Map.Entry<String, Launch> choice : others.entrySet()) {
        try (Subject other = warm(bench, choice.getValue())) {
          List<Subject.Cost> costs = Subject.costs(other, image);
          double times = costs.get(0).times(costs.get(1));
          report.target(
              "CPU per review with " + choice.getKey(),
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

  private static Subject warm(Bench bench, Launch choice) throws IOException {
    Launch launch = choice.with(Bench.ONE_GIBIBYTE);
    Server server = bench.start(launch, 10, Footprint.POLICIES, UnaryOperator.identity()).server();
    return new Subject(server, Pods.USUAL).warm();
  }

  private static double tail(Subject subject) {
    try (Caller caller = new Caller(subject.server(), 32, Pods.USUAL)) {
      return caller.atRate(PER_SECOND, LENGTH).whole().latency(99.9);
    }
  }
}
