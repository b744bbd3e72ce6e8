package dev.fleetgate.gateway.admission;

import dev.fleetgate.gateway.config.Durations;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the time that a caller allows into the time that the gateway takes. */
final class Timeouts {
  /** The most that a webhook configuration can allow. */
  static final Duration LONGEST = Duration.ofSeconds(30);

  private static final Duration LEAST_MARGIN = Duration.ofMillis(300);
  private static final Duration MOST_MARGIN = Duration.ofSeconds(1);

  private Timeouts() {}

  /** Keeps a margin: the API server rounds its time up, and the answer has to travel back. */
  static Duration usable(@Nullable String parameter, Duration otherwise) throws Refusal {
    Duration allowed =
        parameter == null ? otherwise : Durations.parse(parameter).orElse(Duration.ZERO);
    if (allowed.isZero()) {
      throw new Refusal(400, "timeout must be a duration above zero, such as 3s");
    }
    allowed = least(allowed, LONGEST);
    Duration margin =
        least(Collections.max(List.of(allowed.dividedBy(5), LEAST_MARGIN)), MOST_MARGIN);
    return allowed.minus(least(margin, allowed.dividedBy(2)));
  }

  private static Duration least(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }
}
