package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.policyset.StagedConfig;
import dev.fleetgate.gateway.policyset.StagedSet;
import java.util.Map;

/**
 * Says which versions of the sets with a rollout are in force. Called by the thread that reloads.
 */
public interface StagedVersions {
  /** For a fleet in which every set follows its files. */
  StagedVersions NONE = (latest, earlier) -> Map.of();

  /**
   * By set. It never waits for the database.
   *
   * @param earlier the versions before {@code latest}, from which a rollout that is new starts
   */
  Map<String, StagedSet> of(CompiledConfig latest, Map<String, SetVersion> earlier);

  /** Called when the clusters have been given their versions. */
  default void placed(StagedConfig config) {}
}
