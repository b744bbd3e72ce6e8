package dev.fleetgate.registry.live;

import java.time.Duration;

/**
 * One cluster's bounds. Bytes are those of the JSON as the API server sends it.
 *
 * @param lookupsRunning direct lookups that may use a connection at once
 * @param lookupsWaiting further ones that may wait for their turn
 * @param answerBytes for a direct lookup, and for one event of a watch
 * @param bufferedBytes for all answers that are arriving
 */
record Limits(
    Duration lookupTimeout,
    Duration pluginTimeout,
    int lookupsRunning,
    int lookupsWaiting,
    int answerBytes,
    int bufferedBytes,
    Cap cache) {

  /** The most that a collection may hold. */
  record Cap(int objects, int bytes) {}

  static final Limits DEFAULT =
      new Limits(
          Duration.ofSeconds(1),
          Duration.ofSeconds(30),
          32,
          512,
          16 << 20,
          128 << 20,
          new Cap(50_000, 64 << 20));
}
