package dev.fleetgate.gateway.registration.webhooks;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.Policy;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** Warns where the webhooks send fewer, more or other requests than the policies expect. */
public final class RegistrationWarnings {
  private final WebhookExclusions exclusions;
  private final IdentityHashMap<ScopedPolicy<Policy>, List<WebhookRule>> rules =
      new IdentityHashMap<>();
  private final PolicyIndex policies;
  private final List<String> lines = new ArrayList<>();

  private RegistrationWarnings(WebhookExclusions exclusions, PolicyIndex policies) {
    this.exclusions = exclusions;
    this.policies = policies;
    policies.all().forEach(scoped -> rules.put(scoped, WebhookRule.of(scoped).toList()));
  }

  public static List<String> of(
      ServerSettings settings, CompiledConfig.ClusterPolicies policies, Hosting hosting) {
    RegistrationWarnings warnings =
        new RegistrationWarnings(
            WebhookExclusions.of(settings, policies.config(), hosting.excluded()),
            policies.engine().policies());
    if (!hosting.isKnown()) {
      warnings.lines.add("warning: " + hosting.unknownReason() + "; " + Hosting.FIX);
    }
    warnings.narrowed();
    for (WebhookKind hook : WebhookKind.values()) {
      RequiredRules required = RequiredRules.of(warnings.policies, hook);
      warnings.note(
          "another policy lists other versions of a resource, which changes the versions that reach",
          scoped -> hook.runs(scoped) && getsOtherVersions(scoped, required));
    }
    warnings.note(
        "another mutator of the same requests may run only once, which keeps what later webhooks add from",
        RequiredRules.of(warnings.policies, WebhookKind.MUTATING).reinvocation()::isWithheldFrom);
    return warnings.lines;
  }

  private void narrowed() {
    for (String namespace : exclusions.namespaces()) {
      note(
          "namespace " + namespace + " is left out, which narrows",
          scoped -> appliesIn(scoped, namespace));
    }
    if (exclusions.allLeases()) {
      Predicate<WebhookRule> coversLeases =
          rule ->
              rule.touches(WebhookExclusions.LEASE_GROUP, WebhookExclusions.LEASES)
                  && rule.path().covers(WebhookExclusions.LEASES, "")
                  && (rule.kind().equals(MatchRule.ANY) || rule.kind().equals("Lease"))
                  && rule.operation() != Operation.CONNECT
                  && rule.mayHaveScope(WebhookRule.NAMESPACED);
      note("leases are left out, which narrows", scoped -> any(scoped, coversLeases));
    }
    note(
        "token and access reviews are left out, which narrows",
        scoped -> any(scoped, rule -> WebhookExclusions.REVIEW_GROUPS.contains(rule.group())));
  }

  /** A namespace selector also keeps the Namespace object itself from the webhook. */
  private boolean appliesIn(ScopedPolicy<Policy> scoped, String namespace) {
    List<NameGlob> tenant = scoped.scope().namespaces();
    return (tenant.isEmpty() || NameGlob.anyMatches(tenant, namespace))
        && scoped.policy().mayApplyIn(namespace)
        && any(
            scoped,
            rule ->
                rule.mayHaveScope(WebhookRule.NAMESPACED)
                    || (rule.touches("", "namespaces") && rule.mayHaveScope(WebhookRule.CLUSTER)));
  }

  private static boolean getsOtherVersions(ScopedPolicy<Policy> scoped, RequiredRules required) {
    BiPredicate<RequiredRules.Rank, WebhookRules> matters =
        scoped.policy() instanceof Mutator mutator && mutator.ignoresConvertedRequests()
            ? required::convertsAway
            : required::changesVersions;
    return RequiredRules.rulesOf(scoped).asMap().entrySet().stream()
        .anyMatch(own -> matters.test(own.getKey(), new WebhookRules(own.getValue().stream())));
  }

  private boolean any(ScopedPolicy<Policy> scoped, Predicate<WebhookRule> test) {
    return requireNonNull(rules.get(scoped)).stream().anyMatch(test);
  }

  private void note(String text, Predicate<ScopedPolicy<Policy>> concerned) {
    List<String> names =
        policies.all().stream()
            .filter(concerned)
            .map(scoped -> scoped.scope().set() + ":" + scoped.policy().name())
            .toList();
    if (!names.isEmpty()) {
      lines.add(text + " " + String.join(", ", names));
    }
  }
}
