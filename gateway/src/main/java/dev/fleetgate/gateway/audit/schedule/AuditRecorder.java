package dev.fleetgate.gateway.audit.schedule;

import dev.fleetgate.gateway.audit.AuditListener;
import dev.fleetgate.gateway.fleet.ClusterContext;
import java.util.function.Function;

/** Keeps the results of scheduled audits. */
@FunctionalInterface
public interface AuditRecorder {
  /** Runs the audit with a listener of its own, on the caller's thread, and returns its result. */
  AuditResult record(ClusterContext cluster, Function<AuditListener, AuditResult> audit);
}
