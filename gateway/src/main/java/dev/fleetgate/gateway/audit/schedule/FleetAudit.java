package dev.fleetgate.gateway.audit.schedule;

import dev.fleetgate.gateway.audit.AuditCpuLimiter;
import dev.fleetgate.gateway.audit.AuditListener;
import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.CommandConnections;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.UnaryOperator;

/** Audits some clusters once, each over a connection that lasts as long as its audit. */
public final class FleetAudit implements AutoCloseable {
  private final CommandConnections connections;
  private final AuditCpuLimiter limiter =
      new AuditCpuLimiter(Runtime.getRuntime().availableProcessors());
  private final UnaryOperator<ClusterConfig> access;
  private final AuditSettings settings;
  private final ExecutorService threads;

  /** {@code access} may replace the way in which a cluster is reached. */
  public FleetAudit(CompiledConfig compiled, UnaryOperator<ClusterConfig> access) {
    this.access = access;
    this.settings = compiled.audit();
    this.connections = new CommandConnections(compiled.server());
    this.threads = Threads.pool("audit", settings.clustersAtOnce());
  }

  public CompletableFuture<AuditResult> audit(
      CompiledConfig.ClusterPolicies policies, List<AuditListener> listeners) {
    return CompletableFuture.supplyAsync(
        () -> {
          ClusterState state = connections.open(access.apply(policies.config()));
          try {
            state.watches().follow(policies.auditPolicies().get().reads());
            return AuditResult.run(
                policies,
                state,
                connections.facts(policies.config(), state),
                settings,
                limiter,
                listeners,
                "");
          } finally {
            state.close();
          }
        },
        threads);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    connections.close();
  }
}
