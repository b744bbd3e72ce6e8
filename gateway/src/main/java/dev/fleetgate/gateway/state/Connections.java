package dev.fleetgate.gateway.state;

import dev.fleetgate.gateway.EventLoops;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.registry.UnreadableCluster;
import dev.fleetgate.registry.live.Connector;
import io.vertx.core.Vertx;

/** Opens clusters for a command, outside any gateway. Safe on any thread that may block. */
public final class Connections implements AutoCloseable {
  private final Vertx vertx = EventLoops.create();
  private final Connector connector = new Connector(vertx);

  public Connections(ServerSettings settings) {}

  public Vertx vertx() {
    return vertx;
  }

  /** If its files cannot be read, every call to it fails with that cause. The caller closes it. */
  public ClusterState open(ClusterConfig cluster) {
    Problems problems = new Problems();
    StateSource source = new StateSources(cluster).read(new FileWatch(), problems);
    return source != null
        ? source.open(connector)
        : new ClusterState(new UnreadableCluster<>(problems.errors().get(0).toString()));
  }

  @Override
  public void close() {
    connector.close();
    vertx.close();
  }
}
