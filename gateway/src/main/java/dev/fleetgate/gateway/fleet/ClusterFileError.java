package dev.fleetgate.gateway.fleet;

import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;

/**
 * An error in one of a cluster's own files.
 *
 * @param lastGoodInUse the cluster goes on with what the file held before
 */
public record ClusterFileError(Part part, Problem problem, boolean lastGoodInUse) {
  /** Which of the cluster's files it is. */
  public enum Part {
    /** The token or authority by which callers are authenticated. */
    AUTH,
    /** The kubeconfig or snapshot. */
    SOURCE,
    /** The tokens by which agents are authenticated. */
    AGENT
  }

  public MapValue describe() {
    return problem
        .describe()
        .with("part", new StringValue(EnumNames.of(part)))
        .with("lastGoodInUse", BoolValue.of(lastGoodInUse));
  }
}
