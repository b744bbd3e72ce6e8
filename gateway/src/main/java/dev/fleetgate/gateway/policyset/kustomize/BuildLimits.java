package dev.fleetgate.gateway.policyset.kustomize;

import dev.fleetgate.policies.model.source.SourceFile;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/**
 * What the builds of one policy set may take.
 *
 * @param memoryBytes resident, for each run. It counts against the gateway's container.
 * @param slots shared with the other sets of its class
 */
record BuildLimits(Duration time, long outputBytes, long memoryBytes, Semaphore slots) {
  private static final BuildLimits OF_FLEET =
      new BuildLimits(
          Duration.ofSeconds(30), SourceFile.MAX_BYTES, 1L << 30, new Semaphore(1, true));
  private static final BuildLimits OF_TENANT =
      new BuildLimits(Duration.ofSeconds(15), 16 << 20, 192 << 20, new Semaphore(1, true));

  static BuildLimits of(boolean tenant) {
    return tenant ? OF_TENANT : OF_FLEET;
  }
}
