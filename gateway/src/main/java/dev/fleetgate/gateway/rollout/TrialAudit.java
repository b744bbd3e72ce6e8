package dev.fleetgate.gateway.rollout;

import com.google.common.collect.Sets;
import dev.fleetgate.gateway.audit.AuditCpuLimiter;
import dev.fleetgate.gateway.audit.AuditListener;
import dev.fleetgate.gateway.audit.AuditViolation;
import dev.fleetgate.gateway.audit.Auditor;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.audit.ObjectRef;
import dev.fleetgate.gateway.audit.PolicyId;
import dev.fleetgate.gateway.decisions.trial.TrialCount;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import dev.fleetgate.gateway.facts.RateLimitedClient;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.PolicyChange;
import dev.fleetgate.gateway.policyset.TrialPolicies;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Audits a cluster with a revision on trial, and keeps what the one in force does not find. */
final class TrialAudit implements AuditListener {
  /** No set's name has a slash. */
  private static final String IN_FORCE = "in-force/";

  private final String cluster;
  private final TrialEvidence evidence = new TrialEvidence();

  private TrialAudit(String cluster) {
    this.cluster = cluster;
  }

  /** Blocks. It writes nothing to the cluster or the history. */
  static TrialEvidence run(ClusterContext context, TrialPolicies trial, AuditCpuLimiter limiter) {
    TrialAudit listener = new TrialAudit(context.name());
    CompiledConfig.ClusterPolicies inForce = context.policies();
    PolicyChange change = trial.audit().get();
    if (change.added().all().stream().noneMatch(scoped -> scoped.policy() instanceof Validator)) {
      return listener.evidence;
    }
    PolicyIndex both = bothVersions(change, inForce.auditPolicies().get());
    CompiledConfig.ClusterPolicies policies =
        new CompiledConfig.ClusterPolicies(
            inForce.config(),
            inForce.policySets(),
            Map.of(),
            inForce.engine(),
            () -> both,
            true,
            List.of());
    RateLimitedClient client =
        new RateLimitedClient(
            inForce.config().isSnapshot()
                ? Integer.MAX_VALUE
                : context.compiled().audit().requestsPerSecond());
    Auditor auditor =
        new Auditor(policies, context.state(), context.facts(), client, limiter, List.of(listener));
    ClusterAudit audit = context.state().keptOpenFor(() -> auditor.run(""));
    listener.evidence.add(TrialCount.AUDITED, audit.objects());
    if (!audit.complete()) {
      ClusterAudit.Skipped first = audit.skipped().get(0);
      listener.evidence.add(TrialCount.INCOMPLETE_AUDITS, 1);
      listener.evidence.addExample(
          TrialCount.INCOMPLETE_AUDITS,
          MapValue.builder()
              .put("cluster", context.name())
              .put("message", Texts.cut(first.resource() + ": " + first.reason(), 1024))
              .build());
    }
    return listener.evidence;
  }

  /** Both versions of each changed policy, so that one list of each resource serves them. */
  private static PolicyIndex bothVersions(PolicyChange change, PolicyIndex inForce) {
    Set<PolicyId> changed =
        change.added().all().stream().map(PolicyId::of).collect(Collectors.toSet());
    List<ScopedPolicy<Policy>> audited = new ArrayList<>(change.added().all());
    for (ScopedPolicy<Policy> old : change.removed().all()) {
      PolicySetScope scope = old.scope();
      if (changed.contains(PolicyId.of(old))) {
        audited.add(
            new ScopedPolicy<>(
                old.policy(),
                new PolicySetScope(
                    IN_FORCE + scope.set(),
                    scope.mode(),
                    scope.namespaces(),
                    scope.options(),
                    scope.mayExempt(),
                    scope.noNewViolations()),
                old.exemptions()));
      }
    }
    // The other policies' mutators decide which fields are withheld.
    Set<ScopedPolicy<Policy>> wanted = Sets.newIdentityHashSet();
    wanted.addAll(audited);
    Stream.concat(inForce.all().stream(), change.all().all().stream())
        .filter(each -> !wanted.contains(each))
        .forEach(audited::add);
    return new PolicyIndex(audited, change.all().exemptions()).only(wanted::contains);
  }

  @Override
  public void evaluated(ObjectRef object, List<AuditViolation> violations) {
    violations.stream()
        .filter(found -> found.isViolation() && !found.policy().set().startsWith(IN_FORCE))
        .filter(found -> violations.stream().noneMatch(old -> isEarlierFormOf(found, old)))
        .findFirst()
        .ifPresent(
            found -> {
              evidence.add(TrialCount.NEWLY_FLAGGED, 1);
              evidence.addExample(
                  TrialCount.NEWLY_FLAGGED,
                  MapValue.builder()
                      .put("cluster", cluster)
                      .put("kind", object.kind())
                      .put("namespace", object.namespace())
                      .put("name", object.name())
                      .put("policy", found.policy().toString())
                      .put("message", Texts.cut(found.message(), 1024))
                      .build());
            });
  }

  private static boolean isEarlierFormOf(AuditViolation found, AuditViolation old) {
    return old.action() == found.action()
        && old.policy()
            .equals(new PolicyId(IN_FORCE + found.policy().set(), found.policy().name()));
  }
}
