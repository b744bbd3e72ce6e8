package dev.fleetgate.gateway.history;

import com.google.common.collect.Sets;
import dev.fleetgate.gateway.audit.schedule.AuditStatus;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.leader.LeaderRole;
import dev.fleetgate.gateway.history.store.Span;
import dev.fleetgate.gateway.history.store.SpanType;
import dev.fleetgate.gateway.policyset.Bundle;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.RegistrationReconciler;
import dev.fleetgate.gateway.registration.webhooks.RegistrationStatus;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.exemption.Exemption;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says what holds in a fleet now. For one thread at a time. */
final class FleetSpans {
  private @Nullable Fleet lastFleet;
  private Set<Span> configured = Set.of();
  private Set<Span> states = Set.of();
  private Set<Span> all = Set.of();

  /** Returns the same instance for as long as nothing changes. */
  @SuppressWarnings("ReferenceEquality") // A fleet is replaced whole.
  Set<Span> of(
      Fleet fleet,
      Map<String, AuditStatus> audits,
      RegistrationReconciler registrations,
      boolean replicated) {
    Set<Span> latest = new HashSet<>();
    if (replicated) {
      latest.add(Span.of(SpanType.REPLICATED, ""));
    }
    fleet
        .clusters()
        .values()
        .forEach(cluster -> addStates(latest, cluster, audits.get(cluster.name()), registrations));
    if (fleet != lastFleet || !latest.equals(states)) {
      configured = fleet == lastFleet ? configured : configured(fleet);
      lastFleet = fleet;
      states = latest;
      all = Sets.union(configured, states);
    }
    return all;
  }

  private static void addStates(
      Set<Span> spans,
      ClusterContext cluster,
      @Nullable AuditStatus audit,
      RegistrationReconciler registrations) {
    String name = cluster.name();
    if (audit != null
        && (audit.role() instanceof LeaderRole.Leader
            || audit.role() instanceof LeaderRole.Pending)) {
      spans.add(Span.of(SpanType.AUDITED, name));
    }
    ClusterConfig config = cluster.policies().config();
    if (config.isSnapshot()) {
      return;
    }
    RegistrationStatus.State state = registrations.state(name);
    if (state == RegistrationStatus.State.SUSPENDED) {
      spans.add(Span.of(SpanType.SUSPENDED, name));
    } else if (state == RegistrationStatus.State.MISSING
        && (config.webhook().managed() || registrations.wasRegistered(name))) {
      spans.add(Span.of(SpanType.UNREGISTERED, name));
    }
    if (registrations.isUnreachable(cluster)) {
      spans.add(Span.of(SpanType.UNREACHABLE, name));
    }
  }

  private static Set<Span> configured(Fleet fleet) {
    Set<Span> spans = new HashSet<>();
    Set<PolicyIndex> indexes = new HashSet<>();
    for (ClusterContext cluster : fleet.clusters().values()) {
      spans.add(Span.of(SpanType.SERVED, cluster.name()));
      addRevisions(spans, cluster);
      indexes.add(cluster.policies().engine().policies());
    }
    for (PolicyIndex index : indexes) {
      for (ScopedPolicy<?> scoped : index.all()) {
        spans.add(new Span(SpanType.POLICY, "", scoped.scope().set(), scoped.policy().name(), ""));
      }
      for (ScopedPolicy.ScopedExemption scoped : index.exemptions()) {
        Exemption exemption = scoped.exemption();
        spans.add(
            new Span(
                SpanType.EXEMPTION,
                "",
                scoped.scope().set(),
                exemption.name(),
                Json.text(terms(exemption))));
      }
    }
    return spans;
  }

  private static void addRevisions(Set<Span> spans, ClusterContext cluster) {
    CompiledConfig.ClusterPolicies policies = cluster.policies();
    for (PolicySetConfig set : cluster.compiled().config().policySets()) {
      if (policies.policySets().contains(set.name())) {
        Bundle bundle = cluster.compiled().sources().policySets().get(set.name());
        boolean usable = bundle != null && !policies.unavailableSets().containsKey(set.name());
        String mode = policies.engine().observe() ? "observe" : EnumNames.of(set.scope().mode());
        spans.add(
            new Span(
                SpanType.REVISION,
                cluster.name(),
                set.name(),
                usable ? mode : "unavailable",
                bundle == null ? "" : bundle.revision()));
      }
    }
  }

  private static MapValue terms(Exemption exemption) {
    return MapValue.builder()
        .put("reason", exemption.reason())
        .putUnlessEmpty("owner", exemption.owner())
        .putUnlessEmpty("expires", Objects.toString(exemption.expires(), ""))
        .put("policies", ListValue.ofStrings(exemption.policies().texts()))
        .put("scope", exemption.scope().describe())
        .put("conditions", exemption.conditionSource())
        .build();
  }
}
