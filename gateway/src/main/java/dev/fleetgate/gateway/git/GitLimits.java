package dev.fleetgate.gateway.git;

import java.time.Duration;

/**
 * What one fetch may take.
 *
 * @param step to connect, and for the server's next bytes
 * @param fetch for all of it
 * @param objectBytes of any file in the commit
 * @param keepFree the disk space that a large download must leave to the rest of the state folder
 */
record GitLimits(
    Duration step,
    Duration fetch,
    long downloadBytes,
    long objectBytes,
    int objects,
    long keepFree) {
  static final GitLimits DEFAULT =
      new GitLimits(
          Duration.ofSeconds(20), Duration.ofMinutes(2), 256 << 20, 100 << 20, 500_000, 256 << 20);

  /** Of all files together, which bounds the time to index them. */
  long inflatedBytes() {
    return 8 * downloadBytes;
  }

  /** Of heap, to apply a chain of deltas. */
  long memoryBytes() {
    return downloadBytes / 4;
  }

  /** JGit holds a list of refs in memory. With Git's older protocol, the server lists them all. */
  GitLimits forListing() {
    return new GitLimits(step, fetch, downloadBytes / 16, objectBytes, objects, keepFree);
  }

  String timedOut() {
    return "the fetch took longer than " + fetch.toSeconds() + " s";
  }
}
