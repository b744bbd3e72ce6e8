package dev.fleetgate.gateway.audit.schedule;

import com.google.common.collect.Multiset;
import dev.fleetgate.gateway.audit.AuditViolation;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.audit.ExemptionId;
import dev.fleetgate.gateway.fleet.leader.LeaderRole;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What this replica knows of one cluster's audits.
 *
 * @param last null before this replica's first, and while another replica audits the cluster
 */
public record AuditStatus(
    LeaderRole role, boolean running, @Nullable Last last, @Nullable Instant lastComplete) {
  static final AuditStatus NONE = new AuditStatus(new LeaderRole.Pending(), false, null, null);

  /**
   * An audit that has ended.
   *
   * @param examples in the order in which they were found
   * @param lifted each exemption, as often as it lifted a finding
   */
  public record Last(
      AuditResult result,
      String revision,
      AuditInputs inputs,
      List<AuditViolation> examples,
      Multiset<ExemptionId> lifted) {}

  /** Whether zero violations can be trusted. Without the Lease, no new audit would correct it. */
  public boolean complete() {
    return last != null && last.result.audit().complete() && !(role instanceof LeaderRole.Unknown);
  }

  AuditStatus withRole(LeaderRole next) {
    return next instanceof LeaderRole.Follower
        ? new AuditStatus(next, running, null, null)
        : new AuditStatus(next, running, last, lastComplete);
  }

  AuditStatus running(boolean now) {
    return new AuditStatus(role, now, last, lastComplete);
  }

  AuditStatus withResult(Last latest) {
    ClusterAudit audit = latest.result.audit();
    return new AuditStatus(role, false, latest, audit.complete() ? audit.finished() : lastComplete)
        .withRole(role);
  }
}
