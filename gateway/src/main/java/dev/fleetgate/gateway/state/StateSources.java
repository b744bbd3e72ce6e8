package dev.fleetgate.gateway.state;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.policies.source.Location;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.value.Value;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.live.Kubeconfig;
import dev.fleetgate.registry.live.KubeconfigException;
import org.jspecify.annotations.Nullable;

/** Reads one cluster's kubeconfig or snapshot, as often as it changes. Blocks; for one thread. */
public final class StateSources {
  private final ClusterConfig cluster;
  private @Nullable String firstContext;

  public StateSources(ClusterConfig cluster) {
    this.cluster = cluster;
  }

  /** Null after reporting an error. */
  public @Nullable StateSource read(FileWatch watch, Problems problems) {
    if (cluster.source() instanceof ClusterConfig.Source.Live live) {
      return read(live, watch, problems);
    }
    Cluster<Value> snapshot =
        Snapshots.read(((ClusterConfig.Source.Snapshot) cluster.source()).path(), watch, problems);
    return snapshot == null ? null : connector -> new ClusterState(snapshot);
  }

  private @Nullable StateSource read(
      ClusterConfig.Source.Live live, FileWatch watch, Problems problems) {
    watch.add(live.kubeconfig());
    try {
      // Otherwise "kubectl config use-context" would have another cluster's state judge this one.
      Kubeconfig kubeconfig =
          Kubeconfig.load(
              live.kubeconfig(), live.context() != null ? live.context() : firstContext);
      firstContext = kubeconfig.context();
      kubeconfig.files().forEach(watch::add);
      return connector ->
          new ClusterState(
              connector.connect(
                  cluster.name(), kubeconfig, live.maxStaleness(), ValueDecoder.INSTANCE));
    } catch (KubeconfigException error) {
      problems.error(
          Location.of(live.kubeconfig()),
          String.valueOf(error.getMessage()).replace(live.kubeconfig() + ": ", ""));
      return null;
    }
  }
}
