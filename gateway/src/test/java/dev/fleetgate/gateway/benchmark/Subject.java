package dev.fleetgate.gateway.benchmark;

import java.util.ArrayList;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.List;
import java.util.stream.Stream;
import com.google.common.math.Quantiles;

/** A server with a load, and the CPU time that a review took in each round. */
final class Subject implements AutoCloseable {
  private static final int IN_FLIGHT = 8;
  private static final int ROUNDS = 9;
  private static final Duration ROUND = Duration.ofSeconds(2);

  private final Server server;
  private final Caller caller;
  private final List<Double> microseconds = new ArrayList<>();
  private final List<Double> rates = new ArrayList<>();

  Subject(Server server, List<Review> reviews) {
    this.server = server;
    this.caller = new Caller(server, Math.max(IN_FLIGHT, server.routes().size()), reviews);
  }

  Subject warmedBy(int reviews) {
    caller.warmUp(IN_FLIGHT, reviews);
    return this;
  }

  /** They take turns, so that a busy spell of the machine falls on all. */
  static void measure(Subject... subjects) {
    for (int i = 0; i < ROUNDS; i++) {
      Stream.of(subjects).forEach(Subject::round);
    }
  }

  private void round() {
    Duration before = server.cpu();
    Tally tally = caller.flatOut(IN_FLIGHT, ROUND).whole();
    microseconds.add(server.cpu().minus(before).toNanos() / 1e3 / tally.judged());
    rates.add(tally.rate());
  }

  /** The median, in microseconds. */
  double cpu() {
    return Quantiles.median().compute(microseconds);
  }

  /** The median of the ratios of the same round. */
  double times(Subject other) {
    return Quantiles.median()
        .compute(
            IntStream.range(0, ROUNDS)
                .mapToDouble(i -> microseconds.get(i) / other.microseconds.get(i))
                .toArray());
  }

  double topRate() {
    return Quantiles.median().compute(rates);
  }

  @Override
  public void close() {
    caller.close();
  }
}
