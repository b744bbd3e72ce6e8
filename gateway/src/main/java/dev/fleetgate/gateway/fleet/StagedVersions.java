package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.policyset.StagedConfig;
import dev.fleetgate.gateway.policyset.StagedSet;
import java.util.Map;
import java.util.Set;

/**
 * Says which versions of the sets with a rollout are in force. Called by the thread that reloads.
 */
public interface StagedVersions {
  /** For a fleet in which every set follows its files. */
  StagedVersions NONE = (latest, earlier) -> Map.of();

  /**
   * By set. It waits for the database only for a set that is new.
   *
   * @param earlier the versions before {@code latest}, from which a rollout that is new starts
   */
  Map<String, StagedSet> of(CompiledConfig latest, Map<String, SetVersion> earlier);

  /** The sets whose versions in force could not be read since the start, as of the last call. */
  default Set<String> unknown() {
    return Set.of();
  }

  /** Called when the clusters have been given their versions. */
  default void placed(StagedConfig config) {}
}
