package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.util.List;

/** What kube-controller-manager creates for a workload. */
public final class Controllers {
  private Controllers() {}

  /** The requests that follow directly from a stored object. */
  public static List<ControllerRequest> requestsFor(MapValue stored, FactReader facts) {
    return List.of();
  }
}
