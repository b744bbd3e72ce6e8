package dev.fleetgate.gateway.facts;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.UnreadableCluster;
import dev.fleetgate.registry.kubeconfig.Kubeconfig;
import dev.fleetgate.registry.kubeconfig.KubeconfigException;
import dev.fleetgate.registry.pin.PinnedCluster;
import dev.fleetgate.registry.tunnel.AgentTunnels;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one cluster's kubeconfig or snapshot, as often as it changes. Blocks; for one thread. */
public final class StateSources {
  private static final String ONLY_SERVE =
      "its agent connects only to a running serve; give this command a --kubeconfig for the cluster";

  private final ClusterConfig cluster;
  private final @Nullable AgentTunnels tunnels;
  private @Nullable String firstContext;

  /** For a command. It has no tunnels, so it cannot read a cluster that has an agent. */
  public StateSources(ClusterConfig cluster) {
    this(cluster, null);
  }

  public StateSources(ClusterConfig cluster, @Nullable AgentTunnels tunnels) {
    this.cluster = cluster;
    this.tunnels = tunnels;
  }

  /** Null after reporting an error. */
  public @Nullable StateSource read(FileWatch watch, Problems problems) {
    if (cluster.source() instanceof ClusterConfig.Source.Live live) {
      return read(live, watch, problems);
    }
    if (cluster.source() instanceof ClusterConfig.Source.Found found) {
      return connecting(found.kubeconfig(), found.maxStaleness());
    }
    if (cluster.source() instanceof ClusterConfig.Source.Agent agent) {
      return throughAgent(agent.maxStaleness());
    }
    if (cluster.source() instanceof ClusterConfig.Source.Refused refused) {
      return (connector, pin, stateDir) ->
          new ClusterState(new UnreadableCluster<>(refused.cause()));
    }
    Cluster<Value> snapshot =
        Snapshots.read(
            cluster.name(),
            ((ClusterConfig.Source.Snapshot) cluster.source()).path(),
            watch,
            problems);
    return snapshot == null ? null : (connector, pin, stateDir) -> new ClusterState(snapshot);
  }

  /** Empty if the cluster has no kubeconfig, or none that can be read. */
  public static Optional<Kubeconfig> kubeconfigOf(ClusterConfig cluster) {
    if (cluster.source() instanceof ClusterConfig.Source.Found found) {
      return Optional.of(found.kubeconfig());
    }
    try {
      return cluster.source() instanceof ClusterConfig.Source.Live live
          ? Optional.of(Kubeconfig.load(live.kubeconfig(), live.context()))
          : Optional.empty();
    } catch (KubeconfigException unreadable) {
      return Optional.empty();
    }
  }

  private StateSource throughAgent(Duration maxStaleness) {
    if (tunnels == null) {
      return (connector, pin, stateDir) -> new ClusterState(new UnreadableCluster<>(ONLY_SERVE));
    }
    return (connector, pin, stateDir) ->
        new ClusterState(
            new PinnedCluster<>(
                connector.connect(
                    cluster.name(), tunnels, pin, maxStaleness, ValueDecoder.INSTANCE),
                pin),
            Optional.empty(),
            tunnels);
  }

  private StateSource connecting(Kubeconfig kubeconfig, Duration maxStaleness) {
    return (connector, pin, stateDir) -> {
      Optional<RenewableToken> token = RenewableToken.of(kubeconfig, stateDir);
      Kubeconfig latest = token.map(each -> each.applyTo(kubeconfig)).orElse(kubeconfig);
      return new ClusterState(
          new PinnedCluster<>(
              connector.connect(cluster.name(), latest, maxStaleness, ValueDecoder.INSTANCE), pin),
          token,
          null);
    };
  }

  private @Nullable StateSource read(
      ClusterConfig.Source.Live live, FileWatch watch, Problems problems) {
    watch.add(live.kubeconfig());
    try {
      // Otherwise "kubectl config use-context" would switch this cluster to another's state.
      Kubeconfig kubeconfig =
          Kubeconfig.load(
              live.kubeconfig(), live.context() != null ? live.context() : firstContext);
      firstContext = kubeconfig.context();
      kubeconfig.files().forEach(watch::add);
      return connecting(kubeconfig, live.maxStaleness());
    } catch (KubeconfigException error) {
      problems.error(
          Location.of(live.kubeconfig()),
          String.valueOf(error.getMessage()).replace(live.kubeconfig() + ": ", ""));
      return null;
    }
  }
}
