package dev.fleetgate.gateway.rollout;

import dev.fleetgate.gateway.rollout.state.Rollout;
import dev.fleetgate.gateway.rollout.state.RolloutReport;
import dev.fleetgate.policies.model.value.MapValue;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A rollout as this replica last saw it.
 *
 * @param stage counted from 1; 0 unless a revision is on trial or halted
 * @param problem why this replica cannot take part, or empty
 */
record RolloutStatus(String set, int stage, String problem, MapValue described) {
  static RolloutStatus of(String set, @Nullable Rollout rollout, Instant now, String problem) {
    MapValue json =
        rollout == null
            ? MapValue.builder().put("set", set).put("state", "unknown").build()
            : RolloutReport.of(set, rollout, now);
    return new RolloutStatus(
        set,
        rollout != null && rollout.phase().isOpen() ? rollout.trial().stage() + 1 : 0,
        problem,
        MapValue.builder().putAll(json).putUnlessEmpty("paused", problem).build());
  }
}
