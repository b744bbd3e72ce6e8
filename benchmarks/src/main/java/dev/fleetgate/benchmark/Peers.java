package dev.fleetgate.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The gateway beside the floor and OPA. */
final class Peers {
  private static final Duration STEADY = Duration.ofSeconds(30);
  private static final int CONNECTIONS = 32;

  private Peers() {}

  static void measure(Bench bench, Report report) throws IOException {
    Subject cel = bench.cel();
    Subject rego = bench.rego();
    try (Subject floor =
            new Subject(bench.floor(), Pods.USUAL.stream().map(Review::allowed).toList()).warm();
        Subject opa = new Subject(bench.opa(Rules.regoTemplates()), Pods.USUAL).warm();
        Subject kyverno = bench.gateway(1, Rules.patterns()).warm()) {
      List<Subject.Cost> costs = Subject.costs(floor, cel, rego, opa, kyverno);
      Subject.Cost ofFloor = costs.get(0);
      Subject.Cost ofCel = costs.get(1);
      Subject.Cost ofRego = costs.get(2);
      Subject.Cost ofOpa = costs.get(3);
      report.target(
          "Reviews per CPU-second, 20 Rego constraints",
          "25 times OPA's",
          ofOpa.times(ofRego) >= 25,
          "%.1f times; the floor has %.0f times",
          ofOpa.times(ofRego),
          ofOpa.times(ofFloor));
      besideTheFloor("20 CEL policies", 1.6, ofCel.times(ofFloor), report);
      besideTheFloor("20 Kyverno patterns", 2, costs.get(4).times(ofFloor), report);
      double rate = ofOpa.topRate() / 2;
      report.server("The floor", ofFloor.cpu(), steady(floor, rate));
      report.server("Fleetgate, 20 CEL policies", ofCel.cpu(), steady(cel, rate));
      Tally ours = steady(rego, rate);
      report.server("Fleetgate, 20 Rego constraints", ofRego.cpu(), ours);
      Tally theirs = steady(opa, rate);
      report.server("Bare OPA, the same Rego", ofOpa.cpu(), theirs);
      report.target(
          "p99 at half of OPA's top rate",
          "0.2 times OPA's",
          5 * ours.latency(99) <= theirs.latency(99),
          "%.2f times",
          ours.latency(99) / theirs.latency(99));
    }
  }

  private static void besideTheFloor(String policies, double target, double times, Report report) {
    report.target(
        "CPU per review, " + policies,
        target + " times the floor's",
        times <= target,
        "%.2f times",
        times);
  }

  private static Tally steady(Subject subject, double rate) {
    try (Caller caller = new Caller(subject.server(), CONNECTIONS, subject.reviews())) {
      caller.atRate(rate, Duration.ofSeconds(3));
      return caller.atRate(rate, STEADY).whole();
    }
  }
}
