package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Which requests for one target are refused if their namespace is unknown or unavailable. That is
 * all of them, except those that are sent only for policies which cannot deny them: without those
 * policies, the gateway would not have been asked.
 *
 * @param registered whether any policy has such requests sent
 * @param enforcing the sets of those among them that can deny or mutate
 */
record NamespaceCheck(boolean registered, List<PolicySetScope> enforcing) {
  /**
   * @param policies those of one route
   * @param hasKnownResource as for {@link PolicyIndex#registeredWith}
   */
  static NamespaceCheck of(
      Stream<ScopedPolicy<Policy>> policies,
      Target target,
      BiPredicate<String, String> hasKnownResource) {
    List<ScopedPolicy<Policy>> registering =
        policies
            .filter(
                scoped ->
                    scoped.policy().matchRules().stream()
                        .anyMatch(rule -> registers(rule, target, hasKnownResource)))
            .toList();
    return new NamespaceCheck(
        !registering.isEmpty(),
        registering.stream()
            .filter(scoped -> !(scoped.policy() instanceof Validator own) || own.canDeny(target))
            .map(ScopedPolicy::scope)
            .filter(scope -> scope.mode() == Mode.ENFORCE)
            .distinct()
            .toList());
  }

  private static boolean registers(
      MatchRule rule, Target target, BiPredicate<String, String> hasKnownResource) {
    if (!rule.coversScope(true) || !rule.coversAnyKindOf(target)) {
      return false;
    }
    // In the group "*", a match condition tests the kind unless the rule names a resource.
    String group = target.resource().group();
    return rule.covers(target)
        || rule.resources().stream()
            .anyMatch(
                path ->
                    ResourceRule.Path.parse(path).resource().equals(target.resource().resource()))
        || (rule.groups().contains(group)
            && rule.kinds().stream().anyMatch(kind -> !hasKnownResource.test(group, kind)));
  }

  boolean appliesTo(AdmissionRequest request) {
    if (!registered || request.stored()) {
      return true;
    }
    for (PolicySetScope scope : enforcing) {
      if (scope.covers(request)) {
        return true;
      }
    }
    return false;
  }
}
