package dev.fleetgate.registry;

/** Where a cluster serves a kind: the plural in its URL, and its scope. */
public record ResourceEndpoint(GroupVersionKind kind, String plural, boolean namespaced) {
  public boolean isAt(String apiVersion, String resource) {
    return plural.equals(resource) && kind.apiVersion().equals(apiVersion);
  }
}
