package dev.fleetgate.benchmark;

import java.nio.file.Path;
import java.util.List;

/** The built jar beside an earlier one, which shows whether a change made reviews costlier. */
final class Baseline {
  /** Allows for the difference between two JVMs that run the same code. */
  private static final double TOLERANCE = 1.05;

  private Baseline() {}

  static void measure(Path jar, Bench bench, Report report) {
    Launch earlier = bench.images().released(jar);
    compare("20 CEL policies", bench.cel(), bench.gateway(earlier, 1, Rules.cel(20)), report);
    compare("20 Rego constraints", bench.rego(), bench.gateway(earlier, 1, Rules.rego(20)), report);
  }

  private static void compare(String policies, Subject built, Subject earlier, Report report) {
    try (earlier) {
      List<Subject.Cost> costs = Subject.costs(built, earlier.warm());
      double ratio = costs.get(0).times(costs.get(1));
      report.target(
          "CPU per review beside the baseline jar, " + policies,
          TOLERANCE + " times",
          ratio <= TOLERANCE,
          "%.2f times",
          ratio);
    }
  }
}
