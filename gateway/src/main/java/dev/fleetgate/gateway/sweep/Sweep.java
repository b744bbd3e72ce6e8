package dev.fleetgate.gateway.sweep;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.fleetgate.gateway.EventLoops;
import dev.fleetgate.gateway.audit.AuditListener;
import dev.fleetgate.gateway.audit.Turns;
import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.definition.Definition;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.gateway.state.ClusterState;
import dev.fleetgate.gateway.state.StateSource;
import dev.fleetgate.gateway.state.StateSources;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.registry.UnreadableCluster;
import dev.fleetgate.registry.live.Connector;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Audits some clusters once, each over a connection that lasts as long as its audit. */
public final class Sweep implements AutoCloseable {
  private final Vertx vertx = EventLoops.create();
  private final Connector connector = new Connector(vertx);
  private final Turns turns = new Turns(Runtime.getRuntime().availableProcessors());
  private final AuditSettings settings;
  private final ExecutorService threads;

  public Sweep(AuditSettings settings) {
    this.settings = settings;
    this.threads =
        Executors.newFixedThreadPool(
            settings.clustersAtOnce(),
            new ThreadFactoryBuilder().setNameFormat("fleetgate-audit-%d").setDaemon(true).build());
  }

  public CompletableFuture<Audited> audit(Definition.Member member, List<AuditListener> listeners) {
    return CompletableFuture.supplyAsync(
        () -> {
          ClusterState state = open(member.config());
          try {
            state.watch(member.auditPolicies().get().reads());
            return Audited.run(member, state, settings, turns, listeners);
          } finally {
            state.close();
          }
        },
        threads);
  }

  /** One cluster's broken kubeconfig makes its own audit incomplete, and no other. */
  private ClusterState open(ClusterConfig config) {
    Problems problems = new Problems();
    StateSource source = new StateSources(config).read(new FileWatch(), problems);
    return source != null
        ? source.open(connector)
        : new ClusterState(new UnreadableCluster<>(problems.errors().get(0).toString()));
  }

  @Override
  public void close() {
    threads.shutdownNow();
    connector.close();
    vertx.close();
  }
}
