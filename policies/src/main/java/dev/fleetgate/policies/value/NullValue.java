package dev.fleetgate.policies.value;

/** JSON null. */
public enum NullValue implements Value {
  NULL
}
