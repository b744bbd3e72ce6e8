package dev.fleetgate.gateway.rollout.state;

import dev.fleetgate.gateway.config.RolloutSettings;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one replica tells a rollout about itself.
 *
 * @param replica differs for each start
 * @param shard the same for the replicas that serve the same clusters
 * @param number counts the replica's reports, so that a repeated one adds its evidence once
 * @param connected for how long its reports have reached the database without a break
 * @param clusters how many of the set's clusters it serves in each stage
 */
public record ReplicaReport(
    String replica,
    String shard,
    long number,
    Duration connected,
    Files files,
    List<Integer> clusters,
    Progress progress) {
  /**
   * What the replica's own files say.
   *
   * @param revision null while they have errors
   * @param previous the digest of the revision before, if the replica saw the change; or empty
   * @param seen when Git said that the ref is at this commit, in milliseconds; 0 for a folder
   * @param previousSettings as {@code previous}, for the stages
   */
  public record Files(
      @Nullable Revision revision,
      String previous,
      long seen,
      RolloutSettings settings,
      @Nullable RolloutSettings previousSettings) {}

  /**
   * Its part in a trial.
   *
   * @param trial the number of the trial that its clusters are set up for, or 0
   * @param obstacle why the time does not count, or empty
   * @param clean for how long it has compared every request
   * @param lag the last part of that time, whose requests are still to be compared
   * @param audited its shard's clusters have been audited, and the findings are in the evidence
   * @param elsewhere the configuration gives clusters of this stage to other shards
   */
  public record Progress(
      long trial,
      String obstacle,
      Duration clean,
      Duration lag,
      TrialEvidence evidence,
      boolean audited,
      boolean elsewhere) {}
}
