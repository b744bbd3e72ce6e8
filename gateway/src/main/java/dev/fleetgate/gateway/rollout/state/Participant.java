package dev.fleetgate.gateway.rollout.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.config.RolloutSettings;
import java.time.Instant;
import java.util.List;

/**
 * A replica's last report, with its times on the rollout's clock.
 *
 * @param digest of its own files; empty while they have errors
 * @param settings a digest of its own stages
 * @param gone it has stopped, or has been silent for too long
 */
record Participant(
    String shard,
    long number,
    Instant reported,
    String digest,
    String settings,
    List<Integer> clusters,
    long trial,
    String obstacle,
    Instant cleanFrom,
    Instant cleanUntil,
    boolean elsewhere,
    boolean gone) {
  static Participant of(ReplicaReport report, Instant now) {
    Revision revision = report.files().revision();
    ReplicaReport.Progress progress = report.progress();
    return new Participant(
        report.shard(),
        report.number(),
        now,
        revision == null ? "" : revision.digest(),
        digestOf(report.files().settings()),
        report.clusters(),
        progress.trial(),
        progress.obstacle(),
        now.minus(progress.clean()),
        now.minus(progress.lag()),
        progress.elsewhere(),
        false);
  }

  static String digestOf(RolloutSettings settings) {
    return Hashing.sha256()
        .hashString(settings.stages().toString(), UTF_8)
        .toString()
        .substring(0, 12);
  }

  boolean serves(int stage) {
    return stage < clusters.size() && clusters.get(stage) > 0;
  }

  Participant asGone() {
    return new Participant(
        shard,
        number,
        reported,
        digest,
        settings,
        clusters,
        trial,
        obstacle,
        cleanFrom,
        cleanUntil,
        elsewhere,
        true);
  }
}
