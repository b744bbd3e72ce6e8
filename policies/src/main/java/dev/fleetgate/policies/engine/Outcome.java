package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.fact.FactKey;
import java.util.Set;

/** What one pass of the engine comes to. */
public sealed interface Outcome permits Decision, Outcome.Needs, Outcome.OutOfSteps {
  /** Fetch these, and call again. */
  record Needs(Set<FactKey> keys) implements Outcome {}

  /** Call again with more steps. */
  record OutOfSteps() implements Outcome {}
}
