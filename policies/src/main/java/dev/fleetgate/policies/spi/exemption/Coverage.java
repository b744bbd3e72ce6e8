package dev.fleetgate.policies.spi.exemption;

/** Whether an exemption covers a request, as far as can be told without reading any owner. */
public enum Coverage {
  NO,
  YES,

  /** Only if the object was really made from the workload that it points to. */
  IF_OWNED
}
