package dev.fleetgate.gateway.state;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.policies.source.Location;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.value.Value;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.live.Connector;
import dev.fleetgate.registry.live.Kubeconfig;
import dev.fleetgate.registry.live.KubeconfigException;
import org.jspecify.annotations.Nullable;

/** A cluster's kubeconfig or snapshot, read and found sound, but not yet in use. */
@FunctionalInterface
public interface StateSource {
  ClusterState open(Connector connector);

  /** Blocks on files. Null after reporting an error. */
  static @Nullable StateSource read(ClusterConfig cluster, FileWatch watch, Problems problems) {
    if (cluster.source() instanceof ClusterConfig.Source.Live live) {
      watch.add(live.kubeconfig());
      try {
        Kubeconfig kubeconfig = Kubeconfig.load(live.kubeconfig(), live.context());
        kubeconfig.files().forEach(watch::add);
        return connector ->
            new ClusterState(
                connector.connect(
                    cluster.name(), kubeconfig, live.maxStaleness(), ValueDecoder.INSTANCE));
      } catch (KubeconfigException error) {
        problems.error(Location.of(live.kubeconfig()), String.valueOf(error.getMessage()));
        return null;
      }
    }
    Cluster<Value> snapshot =
        Snapshots.read(((ClusterConfig.Source.Snapshot) cluster.source()).path(), watch, problems);
    return snapshot == null ? null : connector -> new ClusterState(snapshot);
  }
}
