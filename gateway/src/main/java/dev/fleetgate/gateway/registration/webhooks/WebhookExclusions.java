package dev.fleetgate.gateway.registration.webhooks;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.fleet.leader.LeaderElections;
import dev.fleetgate.gateway.registration.manifests.Manifests;
import dev.fleetgate.policies.export.NativeTarget;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The requests that the API server must never send. They are excluded in the registration rather
 * than in the gateway, because they must pass while the gateway is down.
 *
 * @param ownLease a condition that holds for the replicas' Lease; empty without replicas
 * @param agent whether the cluster has an agent, whose {@link AgentRequests} are excluded
 */
public record WebhookExclusions(
    List<String> namespaces, boolean allLeases, String ownLease, boolean agent) {
  public static final String LEASE_GROUP = "coordination.k8s.io";
  public static final String LEASES = "leases";

  /** These store nothing, and the gateway's own authorization checks would call it again. */
  static final List<String> REVIEW_GROUPS =
      List.of("authentication.k8s.io", "authorization.k8s.io");

  private static final String NAME_LABEL = "kubernetes.io/metadata.name";

  private static final String IS_LEASE =
      "request.resource.group == 'coordination.k8s.io' && request.resource.resource == 'leases'";

  /** Anyone can write the annotation, so it counts only from a node. */
  private static final String IS_MIRROR_POD =
      "has(request.userInfo.groups) && 'system:nodes' in request.userInfo.groups"
          + " && request.kind.group == '' && request.kind.kind == 'Pod'"
          + " && has(object.metadata.annotations)"
          + " && 'kubernetes.io/config.mirror' in object.metadata.annotations";

  public static WebhookExclusions of(
      ServerSettings settings, ClusterConfig cluster, boolean ownNamespace) {
    String leaseNamespace = settings.leaseNamespace();
    return new WebhookExclusions(
        Stream.concat(
                cluster.webhook().excludedNamespaces().stream(),
                ownNamespace ? Stream.of(settings.admission().home().namespace()) : Stream.empty())
            .distinct()
            .sorted()
            .toList(),
        cluster.webhook().excludeLeases(),
        leaseNamespace == null
            ? ""
            : "%s && request.namespace == '%s' && has(request.name) && request.name == '%s'"
                .formatted(IS_LEASE, leaseNamespace, LeaderElections.leaseName(cluster.name())),
        cluster.hasAgent());
  }

  static boolean isLease(WebhookRule rule) {
    return rule.group().equals(LEASE_GROUP) && rule.path().resource().equals(LEASES);
  }

  /** Drops the rules that match only excluded requests. */
  WebhookRules narrow(WebhookRules rules) {
    return new WebhookRules(
        rules.stream()
            .filter(
                rule -> !REVIEW_GROUPS.contains(rule.group()) && !(allLeases && isLease(rule))));
  }

  /** A scope with patterns needs a match condition as well. */
  MapValue namespaceSelector(NamespaceScope scope) {
    List<Value> terms = new ArrayList<>();
    if (!namespaces.isEmpty()) {
      terms.add(Manifests.term(NAME_LABEL, "NotIn", namespaces));
    }
    if (scope.isListOfNames()) {
      terms.add(Manifests.term(NAME_LABEL, "In", List.copyOf(scope.patterns())));
    }
    return terms.isEmpty() ? MapValue.EMPTY : Manifests.selector(terms);
  }

  /** Whether this term of a stored namespace selector excludes the namespace. */
  static boolean excludes(Value term, String namespace) {
    return term.at("key").text().equals(NAME_LABEL)
        && term.at("operator").text().equals("NotIn")
        && term.at("values").items().stream().map(Value::text).anyMatch(namespace::equals);
  }

  /** Rules cannot exclude part of a wildcard, so match conditions do it. */
  List<Value> conditions(WebhookKind hook, WebhookRules rules) {
    List<Value> conditions = new ArrayList<>();
    // If a registration blocked the replicas' Lease, there would be no leader to repair it.
    String leases = leases();
    if (!leases.isEmpty() && rules.touches(LEASE_GROUP, LEASES)) {
      conditions.add(unless("not-leases", leases));
    }
    if (REVIEW_GROUPS.stream().anyMatch(group -> rules.touches(group, MatchRule.ANY))) {
      conditions.add(
          unless(
              "not-reviews",
              "request.resource.group in " + Json.text(ListValue.ofStrings(REVIEW_GROUPS))));
    }
    if (hook == WebhookKind.MUTATING && rules.touches("", "pods")) {
      conditions.add(unless("not-mirror-pods", IS_MIRROR_POD));
    }
    if (agent) {
      conditions.add(unless("not-agent", AgentRequests.CONDITION));
    }
    return conditions;
  }

  /** Native policies skip the same requests as the webhooks. */
  public NativeTarget nativeTarget(int minorVersion, @Nullable String mutatingVersion) {
    List<String> unsent =
        Stream.of(leases(), agent ? AgentRequests.CONDITION : "")
            .filter(each -> !each.isEmpty())
            .toList();
    return new NativeTarget(
        minorVersion, mutatingVersion, namespaces, unsent, List.of(IS_MIRROR_POD));
  }

  private String leases() {
    return allLeases ? IS_LEASE : ownLease;
  }

  static MapValue unless(String name, String expression) {
    return Manifests.condition(name, "!(" + expression + ")");
  }
}
