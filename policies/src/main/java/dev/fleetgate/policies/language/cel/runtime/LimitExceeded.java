package dev.fleetgate.policies.language.cel.runtime;

import dev.fleetgate.policies.language.Exported;

/** Ends the whole expression. Unlike an {@link ErrorValue}, no operator can absorb it. */
@Exported
public final class LimitExceeded extends RuntimeException {

  public LimitExceeded(String limit) {
    super(limit, null, false, false);
  }

  public String reason() {
    return "operation cancelled: " + getMessage();
  }
}
