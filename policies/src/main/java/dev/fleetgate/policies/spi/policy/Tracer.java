package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.source.Location;

/**
 * Where a policy says how it came to its result. Ordinary requests are not traced, so a caller asks
 * {@link #wanted} before it builds a text or does any work for a note.
 */
public interface Tracer {
  Tracer NONE = new Tracer() {};

  default boolean wanted() {
    return false;
  }

  /** Its checks or changes ran. This outweighs any exclusion, earlier or later. */
  default void matched() {}

  /** A rule kept it from running. The first note counts. It may quote names and labels only. */
  default void excluded(String why) {}

  /** The check at this place could not be evaluated, and the failure policy let that pass. */
  default void ignored(Location check) {}

  /** The outcome of a named rule that matched. The first note for a name counts. */
  default void rule(String name, RuleOutcome outcome) {}

  /** Where this very violation was raised, for a finding that names a coarser place. */
  default void raised(Violation violation, Location check) {}

  /** Where to note failed checks and params. Notes are lost unless tracing is {@link #wanted}. */
  default Evidence evidence() {
    return new Evidence();
  }
}
