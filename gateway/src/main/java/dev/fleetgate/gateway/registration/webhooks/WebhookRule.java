package dev.fleetgate.gateway.registration.webhooks;

import static dev.fleetgate.policies.model.match.MatchRule.ANY;

import com.google.common.collect.Lists;
import dev.fleetgate.gateway.facts.Plurals;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.spi.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A webhook rule for one operation and resource. Any part but the operation may be a wildcard.
 *
 * @param kind a wildcard, unless the group and the resource are unknown. A rule in a manifest
 *     cannot name a kind, so a match condition tests it.
 */
record WebhookRule(
    String group,
    String version,
    ResourceRule.Path path,
    String scope,
    Operation operation,
    String kind) {
  static final String NAMESPACED = "Namespaced";
  static final String CLUSTER = "Cluster";

  WebhookRule(
      String group, String version, ResourceRule.Path path, String scope, Operation operation) {
    this(group, version, path, scope, operation, ANY);
  }

  /**
   * A kind whose plural only the cluster knows is widened to its whole group. So the rules are the
   * same with and without a connection, and already apply when the kind's CRD is installed.
   */
  static Stream<WebhookRule> of(MatchRule match) {
    List<WebhookRule> rules = new ArrayList<>();
    for (String group : match.groups()) {
      for (ResourceRule.Path path : paths(match, group)) {
        List<String> kinds =
            group.equals(ANY) && path.resource().equals(ANY) ? match.kinds() : MatchRule.ALL;
        for (String version : match.versions()) {
          for (Operation operation : match.operations()) {
            for (String kind : kinds) {
              rules.add(new WebhookRule(group, version, path, match.scope(), operation, kind));
            }
          }
        }
      }
    }
    // No request has an empty version, and the API server refuses a rule with one.
    return rules.stream().filter(rule -> !rule.version.isEmpty());
  }

  /** A tenant's policies see only namespaced objects. */
  static Stream<WebhookRule> of(ScopedPolicy<Policy> scoped, MatchRule match) {
    return scoped.scope().namespaces().isEmpty()
        ? of(match)
        : of(match)
            .filter(rule -> rule.mayHaveScope(NAMESPACED))
            .map(
                rule ->
                    new WebhookRule(
                        rule.group,
                        rule.version,
                        rule.path,
                        NAMESPACED,
                        rule.operation,
                        rule.kind));
  }

  static Stream<WebhookRule> of(ScopedPolicy<Policy> scoped) {
    return scoped.policy().matchRules().stream().flatMap(match -> of(scoped, match));
  }

  private static List<ResourceRule.Path> paths(MatchRule match, String group) {
    return match.resources().stream()
        .map(ResourceRule.Path::parse)
        .flatMap(
            path ->
                path.resource().equals(ANY)
                    ? match.kinds().stream()
                        .map(kind -> Plurals.of(group, kind).orElse(ANY))
                        .map(plural -> new ResourceRule.Path(plural, path.subResource()))
                    : Stream.of(path))
        .distinct()
        .toList();
  }

  /** Every rule that covers all that this one does, itself included. */
  Stream<WebhookRule> coveringRules() {
    return Lists.cartesianProduct(
            List.of(group, ANY),
            List.of(version, ANY),
            List.of(path.resource(), ANY),
            List.of(path.subResource(), ANY),
            List.of(scope, ANY),
            kind.equals(ANY) ? MatchRule.ALL : List.of(kind, ANY))
        .stream()
        .map(
            parts ->
                new WebhookRule(
                    parts.get(0),
                    parts.get(1),
                    new ResourceRule.Path(parts.get(2), parts.get(3)),
                    parts.get(4),
                    operation,
                    parts.get(5)));
  }

  /**
   * The rules for all requests that a webhook with this rule gets, including those that the API
   * server converts from other versions. For a wildcard, only built-in resources can be listed.
   */
  Stream<WebhookRule> withEquivalents() {
    if (path.resource().equals(ANY)) {
      return Stream.concat(
          Stream.of(this), convertibleBuiltIns().flatMap(WebhookRule::withEquivalents));
    }
    List<String> groups = new ApiResource(group, version, path.resource()).equivalentGroups();
    List<String> known =
        Plurals.versions(group, path.resource()).stream()
            .map(each -> new ObjectType(each.kind().apiVersion(), "").version())
            .toList();
    boolean converted =
        known.isEmpty()
            ? !Plurals.isBuiltInGroup(group)
            : (version.equals(ANY) || known.contains(version)) && known.size() * groups.size() > 1;
    return converted ? groups.stream().map(each -> in(each, ANY)) : Stream.of(this);
  }

  /** The wildcard's built-in resources that may be converted from another version or group. */
  private Stream<WebhookRule> convertibleBuiltIns() {
    return Plurals.builtIn()
        .filter(each -> intersect(group, each.group()) && intersect(version, each.version()))
        .filter(each -> !version.equals(ANY) || each.equivalentGroups().size() > 1)
        .map(
            each ->
                new WebhookRule(
                    each.group(),
                    each.version(),
                    new ResourceRule.Path(each.resource(), path.subResource()),
                    scope,
                    operation,
                    kind));
  }

  WebhookRule in(String otherGroup, String otherVersion) {
    return new WebhookRule(otherGroup, otherVersion, path, scope, operation, kind);
  }

  WebhookRule forAnyKind() {
    return new WebhookRule(group, version, path, scope, operation);
  }

  /** Whether it can match a request for this resource, which may be a wildcard. */
  boolean touches(String otherGroup, String resource) {
    return intersect(group, otherGroup) && intersect(path.resource(), resource);
  }

  /** Whether both can match one request, in some version. */
  boolean overlaps(WebhookRule other) {
    return operation == other.operation
        && touches(other.group, other.path.resource())
        && intersect(path.subResource(), other.path.subResource())
        && intersect(scope, other.scope);
  }

  boolean mayHaveScope(String wanted) {
    return intersect(scope, wanted)
        && Plurals.versions(group, path.resource()).stream()
            .allMatch(known -> known.namespaced() == wanted.equals(NAMESPACED));
  }

  private static boolean intersect(String one, String other) {
    return one.equals(other) || one.equals(ANY) || other.equals(ANY);
  }
}
