package dev.fleetgate.gateway.audit.schedule;

import dev.fleetgate.gateway.audit.AuditCpuLimiter;
import dev.fleetgate.gateway.audit.AuditListener;
import dev.fleetgate.gateway.audit.Auditor;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.audit.report.AuditPublisher;
import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.RateLimitedClient;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.List;
import java.util.stream.Stream;

/**
 * One cluster's audit, and the outcome of publishing it to the cluster.
 *
 * @param unpublished why reports or Events could not be written
 */
public record AuditResult(ClusterAudit audit, List<String> unpublished) {
  static AuditResult run(
      CompiledConfig.ClusterPolicies policies,
      ClusterState state,
      FactRouter facts,
      AuditSettings settings,
      AuditCpuLimiter limiter,
      List<AuditListener> listeners,
      String stale) {
    return state.keptOpenFor(
        () -> auditAndPublish(policies, state, facts, settings, limiter, listeners, stale));
  }

  private static AuditResult auditAndPublish(
      CompiledConfig.ClusterPolicies policies,
      ClusterState state,
      FactRouter facts,
      AuditSettings settings,
      AuditCpuLimiter limiter,
      List<AuditListener> listeners,
      String stale) {
    // A snapshot has no API server to protect with a rate limit, or to publish to.
    boolean snapshot = policies.config().isSnapshot();
    RateLimitedClient client =
        new RateLimitedClient(snapshot ? Integer.MAX_VALUE : settings.requestsPerSecond());
    if (snapshot || !(settings.policyReports() || settings.events())) {
      return new AuditResult(
          new Auditor(policies, state, facts, client, limiter, listeners).run(stale), List.of());
    }
    String cluster = policies.config().name();
    AuditPublisher publisher =
        new AuditPublisher(
            cluster, state.api(), client, settings.policyReports(), settings.events());
    List<AuditListener> all = Stream.concat(listeners.stream(), Stream.of(publisher)).toList();
    ClusterAudit audit = new Auditor(policies, state, facts, client, limiter, all).run(stale);
    return new AuditResult(audit, publisher.publish(audit));
  }

  public MapValue describe() {
    return unpublished.isEmpty()
        ? audit.describe()
        : audit.describe().with("unpublished", ListValue.ofStrings(unpublished));
  }
}
