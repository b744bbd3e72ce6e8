package dev.fleetgate.policies.language.cel.runtime;

import dev.fleetgate.policies.language.Exported;
import dev.fleetgate.policies.model.value.Value;
import java.time.Duration;
import java.time.Instant;

/** A moment in the years 1 to 9999. The offset that it was written with matters only in print. */
@Exported
public record TimestampValue(Instant instant, int offsetSeconds) implements CelValue {
  public static final long FIRST_SECOND = -62_135_596_800L;
  private static final long LAST_SECOND = 253_402_300_799L;

  /** The timestamp, or an error if it is out of range. */
  public static Value of(long epochSecond, long nanos, int offsetSeconds) {
    long second = epochSecond + Math.floorDiv(nanos, 1_000_000_000);
    if (second < FIRST_SECOND || second > LAST_SECOND) {
      return new ErrorValue("timestamp overflow");
    }
    return new TimestampValue(Instant.ofEpochSecond(epochSecond, nanos), offsetSeconds);
  }

  Value plus(Duration duration) {
    Instant sum = instant.plus(duration);
    return of(sum.getEpochSecond(), sum.getNano(), offsetSeconds);
  }

  @Override
  public TypeValue type() {
    return TypeValue.TIMESTAMP;
  }
}
