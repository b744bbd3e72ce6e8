package dev.fleetgate.policies.kubernetes;

import dev.fleetgate.policies.value.MapValue;

/** A collection that the API serves, such as {@code apps}, {@code v1}, {@code deployments}. */
public record ApiResource(String group, String version, String resource) {
  public boolean isNamespaces() {
    return group.isEmpty() && resource.equals("namespaces");
  }

  public MapValue toValue() {
    return MapValue.builder()
        .put("group", group)
        .put("version", version)
        .put("resource", resource)
        .build();
  }

  @Override
  public String toString() {
    return group.isEmpty() ? resource : resource + "." + group;
  }
}
