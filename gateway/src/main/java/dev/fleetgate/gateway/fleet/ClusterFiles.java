package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.definition.Definition;
import dev.fleetgate.gateway.state.StateSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cluster with its own files. They are followed apart from the policies, so that a broken policy
 * does not hold up a new token or kubeconfig.
 */
record ClusterFiles(Definition.Member member, Watched<Caller> caller, Watched<StateSource> source) {
  /** Reads only what {@code before} does not already have under the same settings. */
  static ClusterFiles read(Definition.Member member, @Nullable ClusterFiles before) {
    ClusterConfig config = member.config();
    return new ClusterFiles(
        member,
        before != null && before.member.config().auth().equals(config.auth())
            ? before.caller
            : Watched.read((watch, problems) -> Caller.read(config.auth(), watch, problems)),
        before != null && before.member.config().source().equals(config.source())
            ? before.source
            : Watched.read((watch, problems) -> StateSource.read(config, watch, problems)));
  }

  ClusterFiles refreshed() {
    return new ClusterFiles(member, caller.refreshed(), source.refreshed());
  }

  List<Watched<?>> all() {
    return List.of(caller, source);
  }
}
