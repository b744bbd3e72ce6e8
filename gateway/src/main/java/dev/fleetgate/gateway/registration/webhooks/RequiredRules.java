package dev.fleetgate.gateway.registration.webhooks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Table;
import com.google.common.collect.Tables;
import dev.fleetgate.gateway.facts.Plurals;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The requests that a cluster's policies need from one kind of webhook. Thread-safe. */
final class RequiredRules {
  /** All tenants' rules share one object, and no tenant may make it too large to store. */
  private static final int MAX_TENANT_RULES_LENGTH = 8_000;

  private static final int MAX_TENANT_COMBINATIONS = 50_000;

  /** If policies list different versions of a resource, the earlier rank gets its version. */
  enum Rank {
    /** A policy outside the tenants' sets can deny or change the request. */
    FLEET,
    /** A tenant's policy can deny or change the request. */
    TENANT,
    /** Policies only warn about the request, or record it. */
    ADVISORY
  }

  private record Settings(boolean failOpen, boolean withoutLeases) {}

  /** Clusters with the same policy sets share an index. */
  private static final LoadingCache<PolicyIndex, Map<WebhookKind, RequiredRules>> CACHE =
      CacheBuilder.newBuilder()
          .weakKeys()
          .build(
              CacheLoader.from(
                  index ->
                      Maps.toMap(
                          List.of(WebhookKind.values()),
                          hook ->
                              new RequiredRules(
                                  index.all().stream().filter(hook::runs).toList()))));

  private final Table<Rank, NamespaceScope, WebhookRules> rules =
      Tables.newCustomTable(new EnumMap<>(Rank.class), LinkedHashMap::new);
  private final Map<Rank, WebhookRules> ranked;
  private final Reinvocation reinvocation;
  private final Map<Settings, List<WebhookPlan.Webhook>> plans = new ConcurrentHashMap<>();

  RequiredRules(List<ScopedPolicy<Policy>> policies) {
    reinvocation = new Reinvocation(policies);
    Multimaps.index(policies, scoped -> NamespaceScope.of(scoped.scope()))
        .asMap()
        .forEach(this::add);
    ranked =
        Maps.toMap(
            List.of(Rank.values()),
            rank ->
                new WebhookRules(rules.row(rank).values().stream().flatMap(WebhookRules::stream)));
  }

  static RequiredRules of(PolicyIndex policies, WebhookKind hook) {
    return requireNonNull(CACHE.getUnchecked(policies).get(hook));
  }

  /** If a tenant needs too many rules, every request from its namespaces is sent instead. */
  private void add(NamespaceScope scope, Collection<ScopedPolicy<Policy>> policies) {
    if (!scope.isAll() && combinations(policies) > MAX_TENANT_COMBINATIONS) {
      boolean enforced =
          policies.stream().anyMatch(scoped -> scoped.scope().mode() == Mode.ENFORCE);
      rules.put(
          enforced ? Rank.TENANT : Rank.ADVISORY, scope, everything(Stream.of(Operation.values())));
      return;
    }
    SetMultimap<Rank, WebhookRule> wanted = HashMultimap.create();
    policies.forEach(scoped -> wanted.putAll(rulesOf(scoped)));
    for (Rank rank : wanted.keySet()) {
      WebhookRules exact = new WebhookRules(wanted.get(rank).stream());
      boolean fits =
          scope.isAll() || Json.text(exact.toValue()).length() <= MAX_TENANT_RULES_LENGTH;
      rules.put(rank, scope, fits ? exact : everything(exact.stream().map(WebhookRule::operation)));
    }
  }

  private static double combinations(Collection<ScopedPolicy<Policy>> policies) {
    return policies.stream()
        .flatMap(scoped -> scoped.policy().matchRules().stream())
        .distinct()
        .mapToDouble(
            match ->
                (double) match.groups().size()
                    * match.versions().size()
                    * match.resources().size()
                    * match.kinds().size())
        .sum();
  }

  private static WebhookRules everything(Stream<Operation> operations) {
    ResourceRule.Path path = new ResourceRule.Path(MatchRule.ANY, MatchRule.ANY);
    return new WebhookRules(
        operations.map(
            each ->
                new WebhookRule(MatchRule.ANY, MatchRule.ANY, path, WebhookRule.NAMESPACED, each)));
  }

  static ListMultimap<Rank, WebhookRule> rulesOf(ScopedPolicy<Policy> scoped) {
    Rank enforced = scoped.scope().namespaces().isEmpty() ? Rank.FLEET : Rank.TENANT;
    ListMultimap<Rank, WebhookRule> rules = ArrayListMultimap.create();
    for (MatchRule match : scoped.policy().matchRules()) {
      WebhookRule.of(scoped, match)
          .forEach(
              rule -> rules.put(canBlock(scoped, match, rule) ? enforced : Rank.ADVISORY, rule));
    }
    return rules;
  }

  private static boolean canBlock(ScopedPolicy<Policy> scoped, MatchRule match, WebhookRule rule) {
    if (scoped.scope().mode() != Mode.ENFORCE) {
      return false;
    }
    ApiResource resource = new ApiResource(rule.group(), rule.version(), rule.path().resource());
    String subResource = rule.path().subResource();
    return !(scoped.policy() instanceof Validator validator)
        || match.kinds().stream()
            .map(kind -> ObjectType.of(rule.group(), rule.version(), kind))
            .map(type -> new Target(rule.operation(), type, resource, resource, subResource))
            .anyMatch(validator::canDeny);
  }

  List<WebhookPlan.Webhook> webhooks(boolean failOpen, WebhookExclusions exclusions) {
    return plans.computeIfAbsent(
        new Settings(failOpen, exclusions.allLeases()),
        unused -> reinvocation.applyTo(WebhookPlan.of(this, failOpen, exclusions::narrow)));
  }

  Reinvocation reinvocation() {
    return reinvocation;
  }

  WebhookRules ofFleet(Rank rank) {
    return requireNonNullElse(rules.get(rank, NamespaceScope.ALL), WebhookRules.NONE);
  }

  Map<NamespaceScope, WebhookRules> ofTenants(Rank rank) {
    return Maps.filterKeys(rules.row(rank), scope -> !scope.isAll());
  }

  /** The rules of this rank in all namespaces. */
  WebhookRules ranked(Rank rank) {
    return requireNonNull(ranked.get(rank));
  }

  /** Whether other policies' rules may change the version that a policy with these gets. */
  boolean changesVersions(Rank rank, WebhookRules own) {
    return convertsAway(rank, own)
        || Stream.of(Rank.values())
            .anyMatch(
                other -> {
                  WebhookRules theirs = ranked(other);
                  return (other.compareTo(rank) <= 0
                          && theirs.stream().anyMatch(own::conversionEndsWith))
                      || theirs.stream().anyMatch(rule -> addsVersionToStar(own, rule));
                });
  }

  /** Whether a version in these rules arrives only converted to an earlier rank's version. */
  boolean convertsAway(Rank rank, WebhookRules own) {
    return Stream.of(Rank.values())
        .filter(other -> other.compareTo(rank) < 0)
        .anyMatch(earlier -> own.stream().anyMatch(ranked(earlier)::conversionEndsWith));
  }

  /**
   * Rank does not protect a wildcard's custom resources; see {@link WebhookRule#withEquivalents}.
   */
  private static boolean addsVersionToStar(WebhookRules own, WebhookRule other) {
    return own.stream()
        .filter(rule -> rule.path().resource().equals(MatchRule.ANY) && rule.overlaps(other))
        .filter(rule -> !Plurals.isBuiltInGroup(rule.group()))
        .anyMatch(rule -> !own.covers(rule.in(rule.group(), other.version())));
  }
}
