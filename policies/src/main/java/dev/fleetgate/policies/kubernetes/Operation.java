package dev.fleetgate.policies.kubernetes;

/** What a request does. */
public enum Operation {
  CREATE,
  UPDATE,
  DELETE,
  CONNECT
}
