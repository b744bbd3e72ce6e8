package dev.fleetgate.policies.language.cel.runtime;

import dev.fleetgate.policies.language.Exported;

/** A length of time, with Go's range of about 292 years. */
@Exported
public record DurationValue(long nanos) implements CelValue {
  @Override
  public TypeValue type() {
    return TypeValue.DURATION;
  }
}
