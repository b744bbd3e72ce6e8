package dev.fleetgate.gateway.registration.webhooks;

import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.spi.exemption.WorkloadKind;
import dev.fleetgate.policies.spi.exemption.Workloads;
import dev.fleetgate.policies.spi.export.CelSource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps those requests failing closed that native policies skip because an exemption may cover them
 * through an owner. Otherwise a mere claim to that owner would pass during an outage.
 */
final class OwnedRequests {
  static final String WEBHOOK = "owners.fleetgate.dev";

  private static final List<WebhookRule> WRITES =
      Stream.concat(
              Stream.of(WorkloadKind.values()).flatMap(kind -> kind.ownedTypes().stream()),
              Stream.of(WorkloadKind.VOLUME_CLAIM))
          .distinct()
          .map(type -> Workloads.writesTo(type).withKinds(MatchRule.ALL))
          .flatMap(WebhookRule::of)
          .toList();

  private final String condition;
  private final List<String> undivided = new ArrayList<>();

  /** {@code condition} is {@link NativeCoverage#undecided}. */
  OwnedRequests(String condition) {
    this.condition = condition;
  }

  /** Takes a part of a webhook that failed closed before {@link WebhookSplit} divided it. */
  Stream<WebhookPlan.Webhook> keepClosed(WebhookPlan.Webhook part) {
    WebhookRules owned = part.rules().filter(rule -> WRITES.stream().anyMatch(rule::overlaps));
    if (!part.advisory() || owned.isEmpty() || condition.equals(CelSource.FALSE)) {
      return Stream.of(part);
    }
    String name = part.name().replaceFirst("native\\.fleetgate\\.dev$", WEBHOOK);
    WebhookPlan.Webhook closed =
        new WebhookPlan.Webhook(
            name, part.scope(), owned, part.sentAlready(), false, part.reinvoked());
    if (condition.length() <= WebhookPlan.MAX_CONDITION_LENGTH) {
      return Stream.of(
          closed.narrowed(owned, CelSource.not(condition)), part.narrowed(part.rules(), condition));
    }
    undivided.add(name);
    WebhookRules rest = part.rules().filter(rule -> WRITES.stream().noneMatch(rule::overlaps));
    return rest.isEmpty()
        ? Stream.of(closed)
        : Stream.of(closed, part.narrowed(rest, owned.asExpression()));
  }

  /** The webhooks that fail closed for whole resources, because the condition is too long. */
  List<String> undivided() {
    return List.copyOf(undivided);
  }
}
