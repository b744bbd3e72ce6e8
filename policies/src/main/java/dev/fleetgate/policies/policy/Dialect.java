package dev.fleetgate.policies.policy;

import dev.fleetgate.policies.source.Manifest;
import org.jspecify.annotations.Nullable;

/** A policy language, as the loader sees it. */
public interface Dialect {
  boolean claims(Manifest manifest);

  /**
   * Reports each mistake on the manifest's fields. If there is an error, the result is not used.
   */
  @Nullable Part compile(Manifest manifest);
}
