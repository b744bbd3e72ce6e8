package dev.fleetgate.gateway.registration.webhooks;

import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.Policy;
import java.util.List;

/**
 * Decides which requests the API server sends again after a later webhook has changed the object.
 * All mutators would then run again, so none is sent again that a mutator must change only once.
 */
final class Reinvocation {
  private final boolean wanted;
  private final List<ScopedPolicy<Policy>> runningOnce;

  Reinvocation(List<ScopedPolicy<Policy>> policies) {
    this.wanted = policies.stream().anyMatch(Reinvocation::wants);
    this.runningOnce =
        policies.stream()
            .filter(scoped -> wanted && changesObjects(scoped) && !wants(scoped))
            .toList();
  }

  private static boolean changesObjects(ScopedPolicy<Policy> scoped) {
    return scoped.policy() instanceof Mutator && scoped.scope().mode() == Mode.ENFORCE;
  }

  private static boolean wants(ScopedPolicy<Policy> scoped) {
    return changesObjects(scoped) && ((Mutator) scoped.policy()).wantsReinvocation();
  }

  List<WebhookPlan.Webhook> applyTo(List<WebhookPlan.Webhook> plan) {
    if (!wanted) {
      return plan;
    } else if (runningOnce.isEmpty()) {
      return plan.stream().map(each -> each.advisory() ? each : each.asReinvoked()).toList();
    }
    WebhookSplit split = WebhookSplit.forReinvocation(new RequiredRules(runningOnce));
    return plan.stream().flatMap(split::split).toList();
  }

  /** Whether the policy wants a second call, and shares requests with one that must not have it. */
  boolean isWithheldFrom(ScopedPolicy<Policy> scoped) {
    if (!wants(scoped)) {
      return false;
    }
    NamespaceScope namespaces = NamespaceScope.of(scoped.scope());
    List<WebhookRule> own = WebhookRule.of(scoped).flatMap(WebhookRule::withEquivalents).toList();
    return runningOnce.stream()
        .filter(other -> NamespaceScope.of(other.scope()).overlaps(namespaces))
        .flatMap(WebhookRule::of)
        .map(rule -> rule.in(rule.group(), MatchRule.ANY))
        .anyMatch(rule -> own.stream().anyMatch(rule::overlaps));
  }
}
