package dev.fleetgate.gateway.registration.webhooks;

import dev.fleetgate.policies.model.match.MatchRule;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Moves the requests that certain policies cannot deny or change out of a webhook, into a twin with
 * other settings. The twin takes its rules from the original, so each request still reaches the
 * gateway through one webhook, and in the same version.
 */
final class WebhookSplit {
  /** The requests that those policies can deny or change, in any version. */
  private final List<WebhookPlan.Sent> needed = new ArrayList<>();

  private final UnaryOperator<WebhookPlan.Webhook> asTwin;
  private final List<String> undivided = new ArrayList<>();

  private WebhookSplit(RequiredRules others, UnaryOperator<WebhookPlan.Webhook> asTwin) {
    this.asTwin = asTwin;
    add(NamespaceScope.ALL, others.ofFleet(RequiredRules.Rank.FLEET));
    others.ofTenants(RequiredRules.Rank.TENANT).forEach(this::add);
  }

  /** The twin fails open. {@code others} are the policies without a native form. */
  static WebhookSplit forNative(RequiredRules others) {
    return new WebhookSplit(
        others,
        twin ->
            twin.named(twin.name().replaceFirst("gate\\.fleetgate\\.dev$", "native.fleetgate.dev"))
                .asAdvisory());
  }

  /** The API server may call the twin again. {@code others} are the mutators that run once. */
  static WebhookSplit forReinvocation(RequiredRules others) {
    return new WebhookSplit(others, twin -> twin.named("reinvoked." + twin.name()).asReinvoked());
  }

  private void add(NamespaceScope scope, WebhookRules rules) {
    Stream<WebhookRule> anyVersion =
        rules.withEquivalents().stream().map(rule -> rule.in(rule.group(), MatchRule.ANY));
    needed.add(new WebhookPlan.Sent(scope, new WebhookRules(anyVersion)));
  }

  Stream<WebhookPlan.Webhook> split(WebhookPlan.Webhook whole) {
    if (whole.advisory()) {
      return Stream.of(whole);
    }
    List<WebhookPlan.Sent> relevant = within(whole.scope(), whole.rules());
    WebhookRules staying =
        whole.rules().filter(rule -> relevant.stream().anyMatch(each -> overlap(each, rule)));
    WebhookRules moving = whole.rules().filter(rule -> !isAlwaysNeeded(whole.scope(), rule));
    if (moving.isEmpty()) {
      return Stream.of(whole);
    }
    if (staying.isEmpty()) {
      return Stream.of(twin(whole, moving, ""));
    }
    WebhookPlan.Sent kept = new WebhookPlan.Sent(whole.scope(), staying.withEquivalents());
    if (moving.stream().noneMatch(rule -> overlap(kept, rule))) {
      return Stream.of(whole.narrowed(staying, ""), twin(whole, moving, ""));
    }
    // Rules cannot divide a wildcard, or leave out a tenant's namespaces.
    String isNeeded = asExpression(relevant);
    if (isNeeded.length() > WebhookPlan.MAX_CONDITION_LENGTH) {
      undivided.add(whole.name());
      return Stream.of(whole);
    }
    return Stream.of(whole.narrowed(staying, "!(" + isNeeded + ")"), twin(whole, moving, isNeeded));
  }

  /** The webhooks that {@link #split} left whole because their condition would be too long. */
  List<String> undivided() {
    return List.copyOf(undivided);
  }

  /** Tenants with the same requests share a clause, which keeps the condition short. */
  private static String asExpression(List<WebhookPlan.Sent> all) {
    Map<List<WebhookRule>, NamespaceScope> scopes = new LinkedHashMap<>();
    for (WebhookPlan.Sent each : all) {
      scopes.merge(
          each.requests().stream().toList(),
          each.scope(),
          (one, other) -> one.isAll() || other.isAll() ? NamespaceScope.ALL : one.plus(other));
    }
    return scopes.entrySet().stream()
        .map(
            each -> new WebhookPlan.Sent(each.getValue(), new WebhookRules(each.getKey().stream())))
        .map(WebhookPlan.Sent::asExpression)
        .collect(Collectors.joining(" || "));
  }

  private List<WebhookPlan.Sent> within(NamespaceScope scope, WebhookRules rules) {
    WebhookPlan.Sent sent = new WebhookPlan.Sent(scope, rules.withEquivalents());
    return needed.stream()
        .filter(each -> each.scope().overlaps(scope))
        .map(
            each ->
                new WebhookPlan.Sent(
                    each.scope(), each.requests().filter(rule -> overlap(sent, rule))))
        .filter(each -> !each.requests().isEmpty())
        .toList();
  }

  private static boolean overlap(WebhookPlan.Sent sent, WebhookRule rule) {
    return rule.withEquivalents()
        .anyMatch(wide -> sent.requests().stream().anyMatch(wide::overlaps));
  }

  private boolean isAlwaysNeeded(NamespaceScope scope, WebhookRule rule) {
    return needed.stream()
        .filter(each -> each.scope().contains(scope))
        .anyMatch(each -> rule.withEquivalents().allMatch(each.requests()::covers));
  }

  private WebhookPlan.Webhook twin(
      WebhookPlan.Webhook whole, WebhookRules rules, String sentToRest) {
    return asTwin.apply(whole.narrowed(rules, sentToRest));
  }
}
