package dev.fleetgate.registry.testbed;

import java.util.List;

/** One RBAC rule. */
public record Rule(List<String> apiGroups, List<String> resources, List<String> verbs) {
  /** The core group is the empty string, and {@code *} stands for every group or resource. */
  public static Rule allow(String group, String resource, String... verbs) {
    return new Rule(List.of(group), List.of(resource), List.of(verbs));
  }
}
