package dev.fleetgate.gateway.faults;

import java.time.Duration;
import java.util.Locale;

/** A stretch of the run's own clock. */
record Span(Duration from, Duration to) {
  private static final long ORIGIN = System.nanoTime();

  static Duration now() {
    return Duration.ofNanos(System.nanoTime() - ORIGIN);
  }

  static Span since(Duration from) {
    return new Span(from, now());
  }

  Duration length() {
    return to.minus(from);
  }

  Span widened(Duration before, Duration after) {
    return new Span(from.minus(before), to.plus(after));
  }

  boolean overlaps(Span other) {
    return from.compareTo(other.to) <= 0 && other.from.compareTo(to) <= 0;
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%.3f-%.3f s", from.toMillis() / 1e3, to.toMillis() / 1e3);
  }
}
