package dev.fleetgate.policies.model.kubernetes;

import dev.fleetgate.policies.model.value.MapValue;
import java.util.List;

/** A collection that the API serves, such as {@code apps}, {@code v1}, {@code deployments}. */
public record ApiResource(String group, String version, String resource) {
  private static final List<String> EVENT_GROUPS = List.of("", "events.k8s.io");

  public static ApiResource of(String apiVersion, String resource) {
    ObjectType type = new ObjectType(apiVersion, "");
    return new ApiResource(type.group(), type.version(), resource);
  }

  public String apiVersion() {
    return group.isEmpty() ? version : group + "/" + version;
  }

  public boolean isNamespaces() {
    return group.isEmpty() && resource.equals("namespaces");
  }

  /** The groups that serve the same objects. Only events have more than one. */
  public List<String> equivalentGroups() {
    return resource.equals("events") && EVENT_GROUPS.contains(group)
        ? EVENT_GROUPS
        : List.of(group);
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
