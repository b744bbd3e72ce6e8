package dev.fleetgate.registry;

/** A type of object, as a manifest names it. */
public record Kind(String apiVersion, String kind) {
  public static final Kind NAMESPACE = new Kind("v1", "Namespace");

  @Override
  public String toString() {
    return apiVersion + " " + kind;
  }
}
