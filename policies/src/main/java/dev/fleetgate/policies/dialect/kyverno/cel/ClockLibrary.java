package dev.fleetgate.policies.dialect.kyverno.cel;

import static dev.cel.common.types.SimpleType.DURATION;
import static dev.cel.common.types.SimpleType.STRING;
import static dev.cel.common.types.SimpleType.TIMESTAMP;

import dev.fleetgate.policies.language.cel.library.Definitions;
import dev.fleetgate.policies.language.cel.runtime.DurationValue;
import dev.fleetgate.policies.language.cel.runtime.TimestampValue;
import dev.fleetgate.policies.language.jmespath.TimeFunctions;
import dev.fleetgate.policies.model.value.Value;
import java.math.BigInteger;
import java.time.Instant;

/** Kyverno's {@code time} functions. The present is the evaluation's, so a replay has it too. */
final class ClockLibrary {
  private static final BigInteger NANOS_PER_SECOND = BigInteger.valueOf(1_000_000_000);

  private ClockLibrary() {}

  static void define(Definitions library) {
    library
        .function("time.now")
        .returns(TIMESTAMP)
        .runs(call -> new TimestampValue(KyvernoInputs.of(call).evaluation().now(), 0));
    library
        .function("time.truncate", TIMESTAMP, DURATION)
        .returns(TIMESTAMP)
        .runs(
            call ->
                truncate(
                    call.get(0, TimestampValue.class), call.get(1, DurationValue.class).nanos()));
    library
        .function("time.toCron", TIMESTAMP)
        .returns(STRING)
        .runsText(call -> cron(call.get(0, TimestampValue.class)));
  }

  /** Go counts the multiples from the year 1, so that a week begins on a Monday. */
  private static Value truncate(TimestampValue time, long nanos) {
    if (nanos <= 0) {
      return time;
    }
    Instant instant = time.instant();
    long excess =
        BigInteger.valueOf(instant.getEpochSecond() - TimestampValue.FIRST_SECOND)
            .multiply(NANOS_PER_SECOND)
            .add(BigInteger.valueOf(instant.getNano()))
            .mod(BigInteger.valueOf(nanos))
            .longValue();
    return new TimestampValue(instant.minusNanos(excess), time.offsetSeconds());
  }

  private static String cron(TimestampValue time) {
    return TimeFunctions.cron(time.instant(), time.offsetSeconds());
  }
}
