package dev.fleetgate.gateway.rollout;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.config.RolloutSettings;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.policyset.Bundle;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.RevisionCodec;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.policyset.StagedSet;
import dev.fleetgate.gateway.rollout.state.ReplicaReport;
import dev.fleetgate.gateway.rollout.state.Revision;
import dev.fleetgate.gateway.rollout.state.Rollout;
import dev.fleetgate.gateway.rollout.state.RolloutJson;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One set's rollout as this replica follows it. {@link #staged} and {@link #status} are safe on any
 * thread, and the rest is for one at a time.
 */
final class TrackedRollout implements RolloutStore.Contribution {
  private static final Logger LOG = LoggerFactory.getLogger(TrackedRollout.class);
  private static final long IDLE_REPORTS = Duration.ofSeconds(3).toNanos();

  /** A longer break in this replica's reports pauses the trial. */
  private static final long MAX_BREAK = Duration.ofSeconds(8).toNanos();

  private final String replica = UUID.randomUUID().toString();
  private final RolloutStore store;
  private final RolloutFolder folder;
  private final RevisionCache revisions;
  private final TrialSupport support;
  private final boolean resumed;
  private PolicySetConfig set;
  private @Nullable Rollout known;
  private @Nullable TrialProgress progress;
  private @Nullable ReplicaReport unsent;
  private ReplicaReport.@Nullable Files reported;
  private @Nullable Revision ownFirst;

  /** The digest that was last reported, so that each change of the files is offered once. */
  private String lastOffered = "";

  private String measuredDigest = "";
  private boolean tooLarge;
  private long reports;
  private long lastReport = System.nanoTime() - 2 * MAX_BREAK;
  private long connectedSince;
  private volatile @Nullable StagedSet staged;
  private volatile @Nullable RolloutStatus status;

  TrackedRollout(PolicySetConfig set, Path stateDir, RolloutStore store, TrialSupport support) {
    this.set = set;
    this.store = store;
    this.support = support;
    this.folder = new RolloutFolder(stateDir, set);
    this.revisions = new RevisionCache(folder, store);
    this.known = folder.read().orElse(null);
    this.resumed = known != null;
  }

  @Nullable StagedSet staged() {
    return staged;
  }

  @Nullable RolloutStatus status() {
    return status;
  }

  PolicySetConfig set() {
    return set;
  }

  /** Whether a report should not wait, as a kill would lose what could halt the rollout. */
  boolean isUrgent() {
    return unsent == null
        && progress != null
        && support.runner().tally(set.name(), progress.number()).hasObjections();
  }

  /** Goes on with what was in force here. False if that is unknown. */
  boolean resume(CompiledConfig latest, @Nullable SetVersion earlier) {
    if (known == null
        && earlier != null
        && earlier.bundle().tenant() != set.scope().namespaces().isEmpty()) {
      revisions.add(earlier);
      known =
          Rollout.first(
              requireNonNull(set.rollout()), RevisionCache.revisionOf(earlier), Instant.now());
    }
    if (known != null) {
      follow(known, latest, Instant.now());
    }
    return staged != null;
  }

  /** Puts the set's files in force as its first revision, until the database says otherwise. */
  void assumeFirst(CompiledConfig latest) {
    if (known == null) {
      resume(latest, latest.linker().versionOf(set.name()));
    }
  }

  /**
   * Reports to the database if that is due, and follows its answer.
   *
   * @param fleet null while the gateway starts
   * @param problem why the candidate cannot be tried here, or empty
   */
  void sync(PolicySetConfig config, CompiledConfig latest, @Nullable Fleet fleet, String problem) {
    set = config;
    ReplicaReport.Files files = filesIn(latest, fleet);
    boolean idle =
        known != null
            && !known.phase().isOpen()
            && reported != null
            && Objects.equals(files.revision(), reported.revision())
            && files.settings().equals(reported.settings());
    if (idle && System.nanoTime() - lastReport < IDLE_REPORTS) {
      return;
    }
    try {
      SetVersion own = latest.linker().versionOf(set.name());
      if (known == null && own == null) {
        // A tenant's set that has never loaded here can still run what the others run.
        store.read(set).ifPresent(found -> follow(found.rollout(), latest, found.now()));
        return;
      }
      if (own != null) {
        revisions.add(own);
      }
      ownFirst = own == null ? null : RevisionCache.revisionOf(own);
      unsent =
          unsent == null
              ? report(files, latest.config(), fleet, problem)
              : withoutClaims(unsent, files);
      RolloutStore.Snapshot snapshot = store.contribute(set, this);
      long now = System.nanoTime();
      connectedSince = now - lastReport > MAX_BREAK ? now : connectedSince;
      lastReport = now;
      reported = files;
      lastOffered = files.revision() == null ? lastOffered : files.revision().digest();
      unsent = null;
      follow(snapshot.rollout(), latest, snapshot.now());
    } catch (DatabaseException error) {
      publish(Instant.now(), "the database cannot be used: " + error.getMessage());
    }
  }

  /** A report that is sent again keeps its number and evidence, but vouches for no time. */
  private ReplicaReport withoutClaims(ReplicaReport old, ReplicaReport.Files files) {
    ReplicaReport.Progress was = old.progress();
    lastReport = System.nanoTime() - 2 * MAX_BREAK;
    return new ReplicaReport(
        replica,
        old.shard(),
        old.number(),
        Duration.ZERO,
        files,
        old.clusters(),
        new ReplicaReport.Progress(
            was.trial(),
            "a replica lost its connection to the database",
            Duration.ZERO,
            Duration.ZERO,
            was.evidence(),
            was.audited(),
            was.elsewhere()));
  }

  private ReplicaReport.Files filesIn(CompiledConfig latest, @Nullable Fleet fleet) {
    SetVersion own = latest.linker().versionOf(set.name());
    Bundle.Times times = own == null ? null : own.bundle().times();
    // A last good version that stands in for broken or unfetched files says nothing of what is new.
    boolean usable =
        fleet != null
            && fleet.compiled().linker().equals(latest.linker())
            && (set.git() == null || times != null)
            && fleet.policySets().stream()
                .noneMatch(each -> each.name().equals(set.name()) && !each.errors().isEmpty());
    Revision revision = own != null && usable && fits(own) ? RevisionCache.revisionOf(own) : null;
    RolloutSettings settings = requireNonNull(set.rollout());
    ReplicaReport.Files before = reported;
    if (revision != null && lastOffered.isEmpty()) {
      lastOffered = revision.digest();
    }
    String previous = revision == null || revision.digest().equals(lastOffered) ? "" : lastOffered;
    return new ReplicaReport.Files(
        revision,
        previous,
        times == null ? 0 : times.seen().toEpochMilli(),
        settings,
        before == null || before.settings().equals(settings) ? null : before.settings());
  }

  private boolean fits(SetVersion version) {
    if (!version.bundle().digest().equals(measuredDigest)) {
      measuredDigest = version.bundle().digest();
      tooLarge = RevisionCodec.encode(version).length() > RolloutStore.MAX_REVISION_LENGTH;
    }
    return !tooLarge;
  }

  private ReplicaReport report(
      ReplicaReport.Files files, Config config, @Nullable Fleet fleet, String problem) {
    StagedSet present = staged;
    RolloutSettings settings = present == null ? files.settings() : present.settings();
    ListMultimap<Integer, ClusterContext> byStage = ArrayListMultimap.create();
    if (fleet != null) {
      fleet.clusters().values().stream()
          .filter(cluster -> set.clusterSelector().matches(cluster.policies().config().labels()))
          .forEach(
              cluster ->
                  byStage.put(settings.stageOf(cluster.policies().config().labels()), cluster));
    }
    StagedSet.Candidate candidate = present == null ? null : present.candidate();
    if (progress != null && (candidate == null || progress.number() != candidate.trial())) {
      progress.stop();
      progress = null;
    }
    String shard = config.shard().query();
    long now = System.nanoTime();
    Duration connected = Duration.ofNanos(now - lastReport > MAX_BREAK ? 0 : now - connectedSince);
    ReplicaReport.Progress part =
        new ReplicaReport.Progress(
            0, "", Duration.ZERO, Duration.ZERO, new TrialEvidence(), false, false);
    if (candidate != null && fleet != null && known != null) {
      progress = progress == null ? new TrialProgress(set.name(), candidate, support) : progress;
      Predicate<ClusterConfig> inStage =
          each ->
              set.clusterSelector().matches(each.labels())
                  && settings.stageOf(each.labels()) == candidate.stage();
      boolean elsewhere =
          config.clusters().stream().anyMatch(each -> !config.serves(each) && inStage.test(each));
      // A stage whose clusters are left out must not pass for an empty one.
      String leftOut =
          fleet.compiled().clusters().stream()
              .map(CompiledConfig.ClusterPolicies::config)
              .filter(each -> inStage.test(each) && !fleet.clusters().containsKey(each.name()))
              .map(each -> "a replica does not serve cluster \"" + each.name() + "\" yet")
              .findFirst()
              .orElse(problem);
      String obstacle =
          !fleet.isComplete()
              ? "a cluster source has not been listed yet"
              : connected.isZero() ? "a replica has just connected to the database" : leftOut;
      part =
          progress.take(
              byStage.get(candidate.stage()),
              obstacle,
              known.isAuditor(replica, shard) && !known.trial().isAudited(shard),
              elsewhere);
    }
    List<Integer> clusters =
        IntStream.range(0, settings.stages().size())
            .mapToObj(stage -> byStage.get(stage).size())
            .toList();
    return new ReplicaReport(replica, shard, ++reports, connected, files, clusters, part);
  }

  private void follow(Rollout rollout, CompiledConfig latest, Instant now) {
    known = rollout;
    try {
      StagedSet next = revisions.stage(rollout, set, latest.linker());
      folder.save(rollout, revisions::get);
      staged = next;
      publish(
          now,
          tooLarge
              ? "the set's files are too large for a rollout, which stores "
                  + (RolloutStore.MAX_REVISION_LENGTH >> 20)
                  + " MiB in base64"
              : "");
    } catch (CannotRunException error) {
      publish(now, String.valueOf(error.getMessage()));
    }
  }

  private void publish(Instant now, String problem) {
    RolloutStatus before = status;
    if (!problem.isEmpty() && (before == null || !before.problem().equals(problem))) {
      LOG.atWarn()
          .addKeyValue(LogKeys.CAUSE, problem)
          .log("rollout of policy set \"{}\" is paused", set.name());
    }
    status = RolloutStatus.of(set.name(), known, now, problem);
  }

  @Override
  public Rollout seed() {
    // A copy, as the transaction may fail.
    return known != null
        ? RolloutJson.read(RolloutJson.write(known))
        : Rollout.first(requireNonNull(set.rollout()), requireNonNull(ownFirst), Instant.now());
  }

  @Override
  public boolean isResumed() {
    return resumed || reported != null;
  }

  @Override
  public boolean isAheadOf(Rollout stored) {
    return known != null && known.isAheadOf(stored, reported != null);
  }

  @Override
  public @Nullable Revision own() {
    return ownFirst;
  }

  @Override
  public void applyTo(Rollout rollout, Instant now) {
    rollout.report(requireNonNull(unsent), now);
  }

  @Override
  public @Nullable String filesOf(Revision revision) {
    SetVersion version = revisions.get(revision);
    return version != null && !(tooLarge && revision.digest().equals(measuredDigest))
        ? RevisionCodec.encode(version)
        : null;
  }

  /** Tells the others not to wait for this replica. */
  void leave() {
    if (progress != null) {
      progress.stop();
    }
    try {
      if (System.nanoTime() - lastReport < MAX_BREAK) {
        store.decide(set, (rollout, now) -> rollout.leave(replica, now));
      }
    } catch (DatabaseException down) {
      // They notice its silence instead.
    }
  }
}
