package dev.fleetgate.registry.snapshot;

import dev.fleetgate.registry.WatchScope;
import java.util.List;

/**
 * Objects of which a snapshot holds all that the cluster had.
 *
 * @param exceptions the objects that it left out all the same
 */
public record CapturedPart(WatchScope scope, List<NamePrefix> exceptions) {
  /** The objects of a namespace whose names start with the prefix. */
  public record NamePrefix(String namespace, String prefix) {
    private boolean overlaps(WatchScope wanted) {
      return (wanted.namespace().isEmpty() || wanted.namespace().equals(namespace))
          && (wanted.name().isEmpty() || wanted.name().startsWith(prefix));
    }
  }

  public boolean covers(WatchScope wanted) {
    return scope.covers(wanted) && exceptions.stream().noneMatch(each -> each.overlaps(wanted));
  }
}
