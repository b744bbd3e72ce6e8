package dev.fleetgate.gateway.policyset;

import dev.fleetgate.gateway.config.RolloutSettings;
import dev.fleetgate.policies.model.value.Value;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The versions that a rollout gives the clusters of one policy set.
 *
 * @param inForce one for each stage
 * @param base for the clusters in no stage
 */
public record StagedSet(
    RolloutSettings settings,
    List<SetVersion> inForce,
    SetVersion base,
    @Nullable Candidate candidate) {
  /** A version that is on trial in one stage. {@code trial} is the number of that trial. */
  public record Candidate(SetVersion version, int stage, long trial) {}

  /** With one version in every cluster. */
  public static StagedSet of(RolloutSettings settings, SetVersion version) {
    return new StagedSet(
        settings, Collections.nCopies(settings.stages().size(), version), version, null);
  }

  SetVersion versionFor(Value labels) {
    int stage = settings.stageOf(labels);
    return stage < 0 ? base : inForce.get(stage);
  }

  public boolean isEverywhere(SetVersion version) {
    return Stream.concat(Stream.of(base), inForce.stream())
        .allMatch(each -> each.bundle().digest().equals(version.bundle().digest()));
  }
}
