package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.MatchRule;
import java.util.List;

/**
 * What a policy reads by resource, where no {@link Read} fits: the kind is not known at load, or
 * the objects are not to be cached. RBAC is derived from it.
 *
 * @param list false if it gets single objects
 * @param resource with a star for each part that the policy computes
 * @param namespace empty for any, or for a cluster-scoped resource
 */
public record ResourceRead(boolean list, ApiResource resource, String namespace) {
  /** A list is too costly to look up each time, so it is cached once its kind is known. */
  public boolean isWatched() {
    return list
        && !resource.group().equals(MatchRule.ANY)
        && !resource.resource().equals(MatchRule.ANY);
  }

  public List<String> verbs() {
    return isWatched() ? List.of("list", "watch") : List.of(list ? "list" : "get");
  }

  public Read ofKind(String kind) {
    return new Read(
        new ObjectType(resource.apiVersion(), kind),
        namespace,
        "",
        LabelSelector.EVERYTHING,
        List.of());
  }
}
