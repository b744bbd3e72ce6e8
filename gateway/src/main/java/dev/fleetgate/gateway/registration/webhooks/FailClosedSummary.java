package dev.fleetgate.gateway.registration.webhooks;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.load.UnavailablePolicy;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says which requests an API server refuses while the gateway does not answer, and why so many. */
public final class FailClosedSummary {
  private static final int MAX_NAMES = 12;

  private FailClosedSummary() {}

  /** The first line is the summary. A warning follows for each cause of a rule for everything. */
  public static List<String> of(Registration registration, PolicyIndex policies) {
    List<WebhookPlan.Webhook> closed = registration.failingClosed();
    List<String> lines = new ArrayList<>();
    lines.add(
        closed.isEmpty()
            ? "nothing fails closed: while the gateway is down, the API server admits requests without it"
            : "fails closed while the gateway is down: " + requests(closed, registration));
    lines.addAll(wildcards(policies));
    return lines;
  }

  private static String requests(List<WebhookPlan.Webhook> closed, Registration registration) {
    Map<String, WebhookRules> byCondition = new LinkedHashMap<>();
    for (WebhookPlan.Webhook webhook : closed) {
      String whose =
          registration.isForExemptWorkloads(webhook) ? " that refer to an exempt workload" : "";
      byCondition.merge(in(webhook.scope()) + whose, asSent(webhook), WebhookRules::plus);
    }
    List<String> excluded = List.copyOf(registration.exclusions().namespaces());
    return byCondition.entrySet().stream()
            .flatMap(each -> clauses(each.getValue()).map(text -> text + each.getKey()))
            .collect(Collectors.joining("; "))
        + (excluded.isEmpty() ? "" : "; but nothing in " + some(excluded));
  }

  /** Without a match condition for the kinds, the API server sends them all. */
  private static WebhookRules asSent(WebhookPlan.Webhook webhook) {
    WebhookRules rules = webhook.rules();
    return rules.kindCondition().isPresent()
        ? rules
        : new WebhookRules(rules.stream().map(WebhookRule::forAnyKind));
  }

  private static String in(NamespaceScope scope) {
    return scope.isAll() ? "" : " in " + some(scope.patterns());
  }

  /** One for each set of operations. Wildcards come first, so that they are never cut off. */
  private static Stream<String> clauses(WebhookRules rules) {
    SetMultimap<String, Operation> operations =
        MultimapBuilder.linkedHashKeys().enumSetValues(Operation.class).build();
    rules.stream()
        .sorted(Comparator.comparing(rule -> !rule.path().resource().equals(MatchRule.ANY)))
        .forEach(rule -> operations.put(subject(rule), rule.operation()));
    return Multimaps.index(operations.keySet(), operations::get).asMap().entrySet().stream()
        .map(same -> Joiner.on(", ").join(same.getKey()) + " of " + some(same.getValue()));
  }

  private static String subject(WebhookRule rule) {
    String group = rule.group();
    String sub = rule.path().subResource();
    if (!rule.path().resource().equals(MatchRule.ANY)) {
      return rule.path().resource()
          + (group.isEmpty() ? "" : "." + group)
          + (sub.isEmpty() ? "" : "/" + sub);
    }
    String objects =
        rule.kind().equals(MatchRule.ANY) ? "every resource" : "the kind " + rule.kind();
    String where =
        group.equals(MatchRule.ANY) ? "any group" : group.isEmpty() ? "the core group" : group;
    return objects + " in " + where + (sub.isEmpty() ? "" : " (subresource " + sub + ")");
  }

  /**
   * The groups that a cluster serves today would narrow the rule, but a CRD with the same kind in
   * another group would then escape the policy until the next registration.
   */
  private static List<String> wildcards(PolicyIndex policies) {
    SetMultimap<String, String> byWarning = LinkedHashMultimap.create();
    for (ScopedPolicy<Policy> scoped : policies.all()) {
      Set<String> kinds =
          WebhookRule.of(scoped)
              .filter(rule -> rule.group().equals(MatchRule.ANY))
              .filter(rule -> rule.path().resource().equals(MatchRule.ANY))
              .map(WebhookRule::kind)
              .collect(Collectors.toCollection(TreeSet::new));
      if (!kinds.isEmpty() && !(scoped.policy() instanceof UnavailablePolicy)) {
        byWarning.put(cause(kinds), scoped.scope().set() + ":" + scoped.policy().name());
      }
    }
    return byWarning.asMap().entrySet().stream()
        .map(each -> "warning: */* is registered for " + some(each.getValue()) + each.getKey())
        .toList();
  }

  private static String cause(Set<String> kinds) {
    if (kinds.contains(MatchRule.ANY)) {
      return ": no API group or kind is named, so every resource is sent to the gateway; to narrow"
          + " it, list apiGroups and kinds, as under a constraint's spec.match.kinds";
    }
    return ": no API group is named for %s, so only a match condition keeps other kinds from the gateway; to narrow the rule, add %s"
        .formatted(some(kinds), some(kinds.stream().map(FailClosedSummary::fix).toList()));
  }

  private static String fix(String kind) {
    List<String> groups =
        BuiltInKinds.all().stream()
            .map(ResourceEndpoint::kind)
            .filter(type -> type.kind().equals(kind))
            .map(GroupVersionKind::group)
            .distinct()
            .sorted()
            .toList();
    return groups.isEmpty()
        ? "apiGroups with the group of the CRD for " + kind
        : "apiGroups: " + Json.text(ListValue.ofStrings(groups)) + " for " + kind;
  }

  private static String some(Collection<String> names) {
    return String.join(", ", Iterables.limit(names, MAX_NAMES))
        + (names.size() > MAX_NAMES ? " and " + (names.size() - MAX_NAMES) + " more" : "");
  }
}
