package dev.fleetgate.policies.fact;

import dev.fleetgate.policies.budget.Steps;
import org.jspecify.annotations.Nullable;

/** The facts at hand for one request. Once given, an answer never changes. */
@FunctionalInterface
public interface Facts {
  /** Null if the fact has yet to be fetched. Searching a cache is paid for with the steps. */
  @Nullable Fact get(FactKey key, Steps steps);
}
