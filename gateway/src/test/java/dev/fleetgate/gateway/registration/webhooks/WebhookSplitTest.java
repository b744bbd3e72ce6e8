package dev.fleetgate.gateway.registration.webhooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class WebhookSplitTest {
  private static final String ON_PODS = "policies: [{name: pod_no_host_pid, enabled: True}]";

  @Test
  void manyTenantsThatNeedTheGatewayLeaveOtherNamespacesOpen() {
    Problems problems = new Problems();
    SourceFile file = new SourceFile("k-rail.yaml", ON_PODS.getBytes(StandardCharsets.UTF_8));
    PolicySet set = PolicySet.compile(Location.of("set"), List.of(file), problems);
    List<Linker.ScopedSet> sets = new ArrayList<>();
    sets.add(new Linker.ScopedSet(set, PolicySetScope.everywhere("fleet")));
    for (int i = 0; i < 200; i++) {
      List<NameGlob> namespaces = List.of(NameGlob.parse("team-" + i));
      sets.add(
          new Linker.ScopedSet(
              set,
              new PolicySetScope("t" + i, Mode.ENFORCE, namespaces, Set.of(), Set.of(), false)));
    }
    PolicyIndex all = new Linker(LinkContext.Purpose.ADMISSION, problems).link(sets);
    assertThat(problems.errors()).isEmpty();
    PolicyIndex ofTenants = all.only(each -> !each.scope().namespaces().isEmpty());
    WebhookSplit split =
        WebhookSplit.forNative(RequiredRules.of(ofTenants, WebhookKind.VALIDATING));

    List<WebhookPlan.Webhook> webhooks =
        WebhookPlan.of(
                RequiredRules.of(all, WebhookKind.VALIDATING), false, UnaryOperator.identity())
            .stream()
            .filter(each -> !each.advisory())
            .flatMap(split::split)
            .toList();

    assertThat(webhooks)
        .extracting(WebhookPlan.Webhook::name)
        .containsExactly("gate.fleetgate.dev", "native.fleetgate.dev");
    assertThat(webhooks)
        .allSatisfy(
            each ->
                assertThat(each.sentAlready().toString()).contains("\"team-0\"", "\"team-199\""));
  }
}
