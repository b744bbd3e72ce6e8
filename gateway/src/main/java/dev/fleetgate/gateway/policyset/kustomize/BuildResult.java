package dev.fleetgate.gateway.policyset.kustomize;

/** What a run of the program gave. It names files only as they were staged. */
sealed interface BuildResult {
  record Output(String yaml) implements BuildResult {}

  /** The same files would fail again. */
  record Refused(String message) implements BuildResult {}

  /** Another try may succeed. */
  record Unfinished(String cause) implements BuildResult {}
}
