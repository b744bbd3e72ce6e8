package dev.fleetgate.gateway.facts;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.UnreadableCluster;
import dev.fleetgate.registry.live.Connector;
import io.vertx.core.Vertx;
import java.util.Map;
import java.util.Optional;

/** Opens clusters for a command, outside any gateway. Safe on any thread that may block. */
public final class CommandConnections implements AutoCloseable {
  private final Vertx vertx = EventLoops.create();
  private final Connector connector = new Connector(vertx);

  private final FactProviders providers = new FactProviders();
  private final ProviderContext providerContext;
  private final ServerSettings settings;
  private Optional<HostConnection> host = Optional.empty();

  public CommandConnections(ServerSettings settings) {
    this.settings = settings;
    this.providerContext = new ProviderContext(vertx, settings, FactMetrics.NONE);
  }

  /** Connects on first use. Empty without {@code admission.hostKubeconfig}. */
  public synchronized Optional<ClusterApi<Value>> host() {
    host = host.or(() -> HostConnection.of(vertx, settings));
    return host.map(HostConnection::api);
  }

  public Connector connector() {
    return connector;
  }

  /** It is held to the pin that {@code serve} keeps, if there is one. */
  public ClusterState open(ClusterConfig cluster, StateSource source) {
    return source.open(
        connector, new PinFile(settings.stateDir(), cluster).pin(), settings.stateDir());
  }

  /** The facts of an open cluster, with those from outside it. */
  public FactRouter facts(ClusterConfig cluster, ClusterState state) {
    return providers.forCluster(cluster.name(), state, providerContext);
  }

  /** As {@link #facts}, as if the cluster also held these Secrets, such as a registry's login. */
  public FactRouter factsWith(
      ClusterConfig cluster, ClusterState state, Map<FactKey.Named, MapValue> secrets) {
    return providers.forCluster(
        cluster.name(), state.facts().withObjects(secrets), providerContext);
  }

  public Vertx vertx() {
    return vertx;
  }

  /** If its files cannot be read, every call to it fails with that cause. The caller closes it. */
  public ClusterState open(ClusterConfig cluster) {
    Problems problems = new Problems();
    StateSource source = new StateSources(cluster).read(new FileWatch(), problems);
    return source != null
        ? open(cluster, source)
        : new ClusterState(new UnreadableCluster<>(problems.errors().get(0).toString()));
  }

  @Override
  public synchronized void close() {
    host.ifPresent(HostConnection::close);
    providerContext.close();
    connector.close();
    vertx.close();
  }
}
