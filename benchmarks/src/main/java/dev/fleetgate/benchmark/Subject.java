package dev.fleetgate.benchmark;

import com.google.common.math.Quantiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server, and the reviews that it is sent. */
record Subject(Server server, List<Review> reviews) implements AutoCloseable {
  private static final int IN_FLIGHT = 8;
  private static final int ROUNDS = 9;
  private static final Duration ROUND = Duration.ofSeconds(2);
  private static final int QUIET_ROUNDS = 3;
  private static final int MAX_WARM_UP_ROUNDS = 100;

  /** Each round's CPU time for a review, in microseconds, and its reviews per second. */
  record Cost(List<Double> cpus, List<Double> rates) {
    Cost() {
      this(new ArrayList<>(), new ArrayList<>());
    }

    double cpu() {
      return Quantiles.median().compute(cpus);
    }

    double topRate() {
      return Quantiles.median().compute(rates);
    }

    /** The median of the ratios within each round. */
    double times(Cost other) {
      return Quantiles.median()
          .compute(
              IntStream.range(0, ROUNDS)
                  .mapToDouble(i -> cpus.get(i) / other.cpus.get(i))
                  .toArray());
    }
  }

  /** Sends load until the JVM's compilers take under 2% of the process's time. */
  Subject warm() {
    return warm(MAX_WARM_UP_ROUNDS);
  }

  Subject warm(Duration atMost) {
    return warm((int) Math.max(1, atMost.dividedBy(ROUND)));
  }

  Subject warm(int maxRounds) {
    try (Caller caller = caller()) {
      Cost cost = new Cost();
      for (int quiet = 0; quiet < QUIET_ROUNDS && cost.cpus.size() < maxRounds; ) {
        Duration all = server.cpu();
        Duration compiling = server.compilerCpu();
        round(caller, cost, ROUND);
        Duration compiled = server.compilerCpu().minus(compiling);
        quiet = compiled.multipliedBy(50).compareTo(server.cpu().minus(all)) < 0 ? quiet + 1 : 0;
      }
      System.err.println(
          "warmed up, in µs per review: " + cost.cpus.stream().map(Math::round).toList());
    }
    return this;
  }

  /** They take turns, so that a busy spell of the machine falls on all. */
  static List<Cost> costs(Subject... subjects) {
    return costs(ROUND, subjects);
  }

  static List<Cost> costs(Duration length, Subject... subjects) {
    List<Caller> callers = Stream.of(subjects).map(Subject::caller).toList();
    List<Cost> costs = Stream.generate(Cost::new).limit(subjects.length).toList();
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < subjects.length; i++) {
        subjects[i].round(callers.get(i), costs.get(i), length);
      }
    }
    callers.forEach(Caller::close);
    return costs;
  }

  private void round(Caller caller, Cost cost, Duration length) {
    Duration before = server.cpu();
    Tally tally = caller.flatOut(IN_FLIGHT, length).whole();
    cost.cpus.add(server.cpu().minus(before).toNanos() / 1e3 / tally.judged());
    cost.rates.add(tally.rate());
  }

  /** Every cluster has a connection, and they are used in turn. */
  private Caller caller() {
    return new Caller(server, Math.max(IN_FLIGHT, server.routes().size()), reviews);
  }

  @Override
  public void close() {
    server.close();
  }
}
