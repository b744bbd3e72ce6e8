package dev.fleetgate.gateway.registration.webhooks;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Divides the requests that a cluster's policies need among webhooks. No request goes to two
 * webhooks, and a tenant's requests are sent only from its own namespaces.
 */
final class WebhookPlan {
  /** The API server refuses an expression of 100,000 characters. */
  static final int MAX_CONDITION_LENGTH = 50_000;

  /**
   * @param sentAlready expressions for the requests within its rules that an earlier webhook gets
   * @param advisory it must not fail a request while the gateway is down
   * @param reinvoked the API server calls it again if a later webhook changes the object
   */
  record Webhook(
      String name,
      NamespaceScope scope,
      WebhookRules rules,
      List<String> sentAlready,
      boolean advisory,
      boolean reinvoked) {
    Webhook named(String other) {
      return new Webhook(other, scope, rules, sentAlready, advisory, reinvoked);
    }

    Webhook asAdvisory() {
      return new Webhook(name, scope, rules, sentAlready, true, reinvoked);
    }

    Webhook asReinvoked() {
      return new Webhook(name, scope, rules, sentAlready, advisory, true);
    }

    /** With fewer rules, and without the requests of an expression, unless that is empty. */
    Webhook narrowed(WebhookRules fewer, String sentElsewhere) {
      List<String> skipped =
          sentElsewhere.isEmpty()
              ? sentAlready
              : Stream.concat(sentAlready.stream(), Stream.of(sentElsewhere)).toList();
      return new Webhook(name, scope, fewer, skipped, advisory, reinvoked);
    }
  }

  record Sent(NamespaceScope scope, WebhookRules requests) {
    String asExpression() {
      return scope.isAll()
          ? requests.asExpression()
          : scope.asExpression() + " && (" + requests.asExpression() + ")";
    }
  }

  private final List<Webhook> webhooks = new ArrayList<>();
  private final List<Sent> sent = new ArrayList<>();
  private final Set<String> names = new HashSet<>();

  private WebhookPlan() {}

  /**
   * Advisory rules share the fail-open webhook of enforced policies, unless they would change the
   * version in which those policies get a request.
   *
   * @param narrow removes the rules that must never be sent
   */
  static List<Webhook> of(
      RequiredRules required, boolean failOpen, UnaryOperator<WebhookRules> narrow) {
    WebhookRules fleet = narrow.apply(required.ofFleet(RequiredRules.Rank.FLEET));
    WebhookRules enforced = fleet.plus(narrow.apply(required.ranked(RequiredRules.Rank.TENANT)));
    WebhookRules advice =
        narrow
            .apply(required.ofFleet(RequiredRules.Rank.ADVISORY))
            .filter(rule -> !fleet.covers(rule));
    Predicate<WebhookRule> separate =
        rule -> !failOpen || enforced.conversionEndsWith(rule) || fleet.conversionEndsWith(rule);
    WebhookRules gate = fleet.plus(advice.filter(separate.negate()));

    WebhookPlan plan = new WebhookPlan();
    plan.add("gate", NamespaceScope.ALL, gate, false);
    plan.addTenants(required.ofTenants(RequiredRules.Rank.TENANT), narrow, false);
    plan.add("advice", NamespaceScope.ALL, advice.filter(separate), true);
    plan.addTenants(required.ofTenants(RequiredRules.Rank.ADVISORY), narrow, true);
    return List.copyOf(plan.webhooks);
  }

  /**
   * The webhooks for the requests that only revisions on trial need. They fail open, and leave
   * those of {@code inForce} as they are.
   */
  static List<Webhook> ofTrials(
      List<Webhook> inForce, List<RequiredRules> trials, UnaryOperator<WebhookRules> narrow) {
    WebhookPlan plan = new WebhookPlan();
    inForce.forEach(
        webhook -> plan.sent.add(new Sent(webhook.scope, webhook.rules.withEquivalents())));
    for (RequiredRules trial : trials) {
      WebhookRules fleet =
          trial.ofFleet(RequiredRules.Rank.FLEET).plus(trial.ofFleet(RequiredRules.Rank.ADVISORY));
      plan.addTrial(NamespaceScope.ALL, narrow.apply(fleet));
      for (RequiredRules.Rank rank : RequiredRules.Rank.values()) {
        trial.ofTenants(rank).forEach((scope, rules) -> plan.addTrial(scope, narrow.apply(rules)));
      }
    }
    return List.copyOf(plan.webhooks);
  }

  private void addTrial(NamespaceScope scope, WebhookRules rules) {
    add("trial", scope, rules.filter(rule -> !isSentFrom(scope, rule)), true);
  }

  /** Tenants with the same rules share a webhook, which keeps the configuration small. */
  private void addTenants(
      Map<NamespaceScope, WebhookRules> tenants,
      UnaryOperator<WebhookRules> narrow,
      boolean advisory) {
    Map<List<WebhookRule>, NamespaceScope> scopes = new LinkedHashMap<>();
    tenants.forEach(
        (scope, rules) ->
            scopes.merge(
                narrow.apply(rules).stream().filter(rule -> !isSentFrom(scope, rule)).toList(),
                scope,
                NamespaceScope::plus));
    scopes.forEach(
        (rules, scope) ->
            add(
                scope.patterns().first().replace("*", "x") + (advisory ? ".advice" : ".gate"),
                scope,
                new WebhookRules(rules.stream()),
                advisory));
  }

  private boolean isSentFrom(NamespaceScope scope, WebhookRule rule) {
    return sent.stream()
        .filter(earlier -> earlier.scope.contains(scope))
        .anyMatch(earlier -> earlier.requests.covers(rule));
  }

  private void add(String name, NamespaceScope scope, WebhookRules rules, boolean advisory) {
    if (rules.isEmpty()) {
      return;
    }
    String unique = name;
    for (int i = 2; !names.add(unique); i++) {
      unique = i + "." + name;
    }
    Sent own = new Sent(scope, rules.withEquivalents());
    webhooks.add(
        new Webhook(unique + ".fleetgate.dev", scope, rules, sentAlready(own), advisory, false));
    sent.add(own);
  }

  private List<String> sentAlready(Sent own) {
    List<String> conditions = new ArrayList<>();
    for (Sent earlier : sent) {
      WebhookRules both =
          earlier.scope.overlaps(own.scope)
              ? earlier.requests.filter(rule -> own.requests.stream().anyMatch(rule::overlaps))
              : WebhookRules.NONE;
      if (both.isEmpty()) {
        continue;
      }
      String clause = new Sent(earlier.scope, both).asExpression();
      int last = conditions.size() - 1;
      if (last >= 0 && conditions.get(last).length() + clause.length() < MAX_CONDITION_LENGTH) {
        conditions.set(last, conditions.get(last) + " || " + clause);
      } else {
        conditions.add(clause);
      }
    }
    return List.copyOf(conditions);
  }
}
