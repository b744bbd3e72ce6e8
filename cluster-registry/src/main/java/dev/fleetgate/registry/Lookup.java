package dev.fleetgate.registry;

/** A cluster's answer. Only the API server itself, or a snapshot, can make it {@link Absent}. */
public sealed interface Lookup<V> {
  record Found<V>(V value) implements Lookup<V> {}

  record Absent<V>() implements Lookup<V> {}

  /**
   * Nothing is known. The cause is one line, fit for a denial and a log, and holds no credential.
   */
  record Unavailable<V>(String cause) implements Lookup<V> {}
}
