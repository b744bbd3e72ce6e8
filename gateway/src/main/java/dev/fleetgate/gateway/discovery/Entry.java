package dev.fleetgate.gateway.discovery;

import dev.fleetgate.policies.value.MapValue;
import java.nio.file.Path;

/**
 * A cluster as a source lists it.
 *
 * @param origin names the file or Secret
 * @param incarnation differs when a new cluster takes an old one's name
 * @param kubeconfig its text; empty if there is a fault
 * @param fault why there is no kubeconfig; otherwise empty
 */
record Entry(
    String name,
    Path origin,
    String incarnation,
    MapValue labels,
    String kubeconfig,
    String fault) {
  /** The kubeconfig holds credentials. */
  @Override
  public String toString() {
    return origin.toString();
  }
}
