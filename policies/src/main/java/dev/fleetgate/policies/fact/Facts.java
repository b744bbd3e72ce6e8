package dev.fleetgate.policies.fact;

import org.jspecify.annotations.Nullable;

/** The facts at hand for one request. Once given, an answer never changes. */
@FunctionalInterface
public interface Facts {
  /** Null if the fact has yet to be fetched. */
  @Nullable Fact get(FactKey key);
}
