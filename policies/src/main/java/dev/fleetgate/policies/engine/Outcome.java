package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.fact.FactKey;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one pass of the engine comes to. */
public sealed interface Outcome permits Decision, Outcome.Needs, Outcome.OutOfSteps {
  /**
   * A decision that will do if no further pass finishes: only advisory policies are open, and it
   * has them as undetermined. Null while a policy that can deny or mutate is open.
   */
  @Nullable Decision standby();

  /**
   * Fetch the keys, and call again once the urgent ones are there: a decisive policy waits for no
   * other's.
   */
  record Needs(Set<FactKey> keys, Set<FactKey> urgent, @Nullable Decision standby)
      implements Outcome {}

  /** Call again with more steps. */
  record OutOfSteps(@Nullable Decision standby) implements Outcome {}
}
