package dev.fleetgate.gateway.audit.report;

import dev.fleetgate.gateway.audit.AuditViolation;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.audit.ObjectRef;
import dev.fleetgate.gateway.audit.PolicyId;
import dev.fleetgate.gateway.facts.RateLimitedClient;
import dev.fleetgate.policies.engine.PolicyResult.Effect;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ClusterApi;
import java.time.Instant;
import java.util.List;

/** Feeds a new publisher for each audit, each at a later time. */
final class Audits {
  private final String cluster;
  private final ClusterApi<Value> api;
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");

  Audits(String cluster, ClusterApi<Value> api) {
    this.cluster = cluster;
    this.api = api;
  }

  static AuditViolation finding(Effect action, ObjectRef object, String message) {
    return new AuditViolation(new PolicyId("base", "owners"), action, object, message, null);
  }

  static ObjectRef pod(String namespace, String name) {
    return new ObjectRef("v1", "Pod", namespace, name, "uid-" + name);
  }

  static AuditViolation denied(String namespace, String name) {
    return finding(Effect.DENY, pod(namespace, name), "no owner");
  }

  List<String> publish(List<AuditViolation> violations, ClusterAudit.Skipped... skipped) {
    AuditPublisher publisher =
        new AuditPublisher(cluster, api, new RateLimitedClient(1_000_000), true, true);
    violations.forEach(violation -> publisher.evaluated(violation.object(), List.of(violation)));
    now = now.plusSeconds(60);
    return publisher.publish(
        new ClusterAudit(cluster, now, now, violations.size(), 0, List.of(skipped), List.of()));
  }
}
