package dev.fleetgate.gateway.benchmark;

import java.time.Duration;
import java.io.IOException;
import java.util.List;
/** The gateway beside the floor and OPA. */
final class Peers {
  static final int WARM = 200_000;

  private static final Duration STEADY = Duration.ofSeconds(40);
  private static final int CONNECTIONS = 32;

  private Peers() {}

  static void measure(Bench bench, Report report) throws IOException {
    List<Review> pods = Pods.usual();
    List<Review> allowed = pods.stream().map(Review::allowed).toList();
    try (Server floorServer = bench.floor();
        Server celServer = bench.gateway(1, Rules.cel(20));
        Server regoServer = bench.gateway(1, Rules.rego(20));
        Server opaServer = bench.opa();
        Subject floor = new Subject(floorServer, allowed).warmedBy(WARM);
        Subject cel = new Subject(celServer, pods).warmedBy(WARM);
        Subject rego = new Subject(regoServer, pods).warmedBy(WARM);
        Subject opa = new Subject(opaServer, pods).warmedBy(1000)) {
      Subject.measure(floor, cel, rego, opa);
      report.target(
          "Reviews per CPU-second, 20 Rego constraints",
          "25 times OPA's",
          opa.times(rego) >= 25,
          "%.1f times; the floor has %.0f times",
          opa.times(rego),
          opa.times(floor));
      report.target(
          "CPU per review, 20 CEL policies",
          "2 times the floor's",
          cel.times(floor) <= 2,
          "%.2f times",
          cel.times(floor));
      double rate = opa.topRate() / 2;
      report.server("Floor", floor.cpu(), steady(floorServer, allowed, rate));
      report.server("Fleetgate, CEL", cel.cpu(), steady(celServer, pods, rate));
      Tally ours = steady(regoServer, pods, rate);
      report.server("Fleetgate, Rego", rego.cpu(), ours);
      Tally theirs = steady(opaServer, pods, rate);
      report.server("OPA, the same Rego", opa.cpu(), theirs);
      report.target(
          "p99 at half of OPA's top rate",
          "a fifth of OPA's",
          5 * ours.latency(99) <= theirs.latency(99),
          "%.2f of OPA's",
          ours.latency(99) / theirs.latency(99));
    }
  }

  private static Tally steady(Server server, List<Review> reviews, double rate) {
    try (Caller caller = new Caller(server, CONNECTIONS, reviews)) {
      caller.atRate(rate, Duration.ofSeconds(3));
      return caller.atRate(rate, STEADY).whole();
    }
  }
}
