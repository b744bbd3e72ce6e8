package dev.fleetgate.registry.snapshot;

import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceCatalog;
import dev.fleetgate.registry.ResourceEndpoint;
import java.util.Map;

/**
 * What a cluster's discovery said.
 *
 * @param all each kind's resource
 * @param catalog those that hold objects, and the API versions that did not answer
 */
public record ServedResources(
    Map<GroupVersionKind, ResourceEndpoint> all, ResourceCatalog catalog) {
  public boolean isUnknown(String apiVersion) {
    return catalog.failures().containsKey(apiVersion);
  }
}
