package dev.fleetgate.gateway.git;

import java.time.Duration;

/**
 * What one fetch may take.
 *
 * @param step to connect, and for the server's next bytes
 * @param fetch for all of it
 * @param objectBytes of any file in the commit, as a delta is applied in memory
 */
record GitLimits(Duration step, Duration fetch, long downloadBytes, long objectBytes, int objects) {
  static final GitLimits DEFAULT =
      new GitLimits(Duration.ofSeconds(20), Duration.ofMinutes(2), 256 << 20, 100 << 20, 500_000);

  String timedOut() {
    return "the fetch took longer than " + fetch.toSeconds() + " s";
  }
}
