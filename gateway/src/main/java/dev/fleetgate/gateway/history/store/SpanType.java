package dev.fleetgate.gateway.history.store;

/** What a {@link Span} says. The names are stored, so they never change. */
public enum SpanType {
  /** The gateway answered for the cluster. */
  SERVED,
  /** The gateway was the one to audit the cluster. */
  AUDITED,
  /** A set was in force in the cluster. The name is its mode, and the detail is its revision. */
  REVISION,
  POLICY,
  /** The detail holds its terms, as JSON. */
  EXEMPTION,
  SUSPENDED,
  UNREGISTERED,
  UNREACHABLE,
  /** The registration was changed between two reads, as a short suspension changes it. */
  INTERRUPTED,
  /** The gateway had other replicas, and a database that only its state folder's users share. */
  REPLICATED,
  DATABASE_DOWN,
  /** The detail says what was lost. */
  WRITES_LOST
}
