package dev.fleetgate.gateway.discovery;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.EventLoops;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ClusterSourceConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.state.Connections;
import dev.fleetgate.registry.live.Connector;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Follows all of a configuration's sources. */
public final class Discovery implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Two are equal if nothing has changed. */
  public record Found(List<ClusterConfig> clusters, List<SourceStatus> sources) {
    public static final Found NOTHING = new Found(List.of(), List.of());
  }

  private final Connector connector;
  private final Map<ClusterSourceConfig.Place, Follower> followers = new HashMap<>();
  private Found last = Found.NOTHING;
  private List<ClusterConfig> inherited = List.of();

  public Discovery(Connector connector) {
    this.connector = connector;
  }

  /** For a command: waits for each hub's first answer. */
  public static Found once(Config config) throws CannotRunException {
    if (config.clusterSources().isEmpty()) {
      return Found.NOTHING;
    }
    try (Connections connections = new Connections(config.server());
        Discovery discovery = new Discovery(connections.connector())) {
      discovery.look(config);
      EventLoops.await(
          discovery.settled().timeout(PATIENCE).otherwiseEmpty(),
          PATIENCE.multipliedBy(2),
          "find the clusters");
      return discovery.look(config);
    }
  }

  public Future<?> settled() {
    return Future.join(
        followers.values().stream().map(follower -> follower.lister().settled()).toList());
  }

  /**
   * Never waits for a hub. The configuration's own clusters keep their names, and are not given.
   */
  public Found look(Config config) {
    retireAllBut(config.clusterSources().stream().map(ClusterSourceConfig::place).toList());
    Map<String, ClusterConfig> taken = new LinkedHashMap<>();
    config.clusters().forEach(cluster -> taken.put(cluster.name(), cluster));
    List<SourceStatus> sources = new ArrayList<>();
    for (ClusterSourceConfig source : config.clusterSources()) {
      sources.add(
          followers.computeIfAbsent(source.place(), place -> follow(source)).look(source, taken));
    }
    if (followers.values().stream().allMatch(Follower::everListed)) {
      inherited = List.of();
    }
    inherited.forEach(cluster -> taken.putIfAbsent(cluster.name(), cluster));
    last =
        new Found(
            taken.values().stream().skip(config.clusters().size()).filter(config::serves).toList(),
            sources);
    return last;
  }

  /** An edited source is a new one, and its clusters must not vanish until it has been listed. */
  private void retireAllBut(List<ClusterSourceConfig.Place> wanted) {
    for (ClusterSourceConfig.Place place : List.copyOf(followers.keySet())) {
      if (!wanted.contains(place)) {
        requireNonNull(followers.remove(place)).lister().close();
        inherited = last.clusters;
      }
    }
  }

  private Follower follow(ClusterSourceConfig source) {
    return new Follower(
        source.place() instanceof ClusterSourceConfig.Place.Hub hub
            ? new HubLister(hub, source.title(), connector)
            : new FolderLister(((ClusterSourceConfig.Place.Kubeconfigs) source.place()).folder()),
        source.confinement());
  }

  @Override
  public void close() {
    retireAllBut(List.of());
  }
}
