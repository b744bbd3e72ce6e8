package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.auth.Caller;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.state.StateSource;
import dev.fleetgate.gateway.state.StateSources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's own files. They are followed apart from the policies, so that a broken policy does
 * not hold up a new token or kubeconfig.
 */
record ClusterFiles(ClusterConfig config, Watched<Caller> caller, Watched<StateSource> source) {
  /** Reads only what {@code before} does not already have under the same settings. */
  static ClusterFiles read(ClusterConfig config, @Nullable ClusterFiles before) {
    return new ClusterFiles(
        config,
        before != null && before.config.auth().equals(config.auth())
            ? before.caller
            : Watched.read((watch, problems) -> Caller.read(config.auth(), watch, problems)),
        before != null && before.config.source().equals(config.source())
            ? before.source
            : Watched.read(new StateSources(config)::read));
  }

  ClusterFiles refreshed() {
    return new ClusterFiles(config, caller.refreshed(), source.refreshed());
  }

  boolean stirred() {
    return caller.watch().stirred() || source.watch().stirred();
  }

  List<Watched<?>> all() {
    return List.of(caller, source);
  }
}
