package dev.fleetgate.gateway.rollout.state;

import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.config.RolloutSettings;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The state of one policy set's rollout, and all the ways in which it changes. For one thread. */
public final class Rollout {
  private static final int REMEMBERED_REVISIONS = 100;

  RolloutSettings settings;

  /** The last revision that passed every stage. Clusters in no stage run it. */
  Revision base;

  /** One for each stage. */
  final List<Revision> inForce = new ArrayList<>();

  Revision latest;

  /** See {@link ReplicaReport.Files#seen}. */
  long latestSeen;

  /** The digests of the revisions that were the latest before, oldest first. */
  final List<String> superseded = new ArrayList<>();

  RolloutPhase phase = RolloutPhase.COMPLETE;
  Instant since;

  /** Why it has halted, or what it waits for. */
  String cause = "";

  /** The running trial, or else the last one. */
  StageTrial trial;

  /** What the latest revision's earlier stages showed, by their positions. */
  final Map<Integer, String> passed = new TreeMap<>();

  final Participants participants = new Participants();
  private final List<RolloutStep> steps = new ArrayList<>();

  Rollout(RolloutSettings settings, Revision base, Instant now) {
    this.settings = settings;
    this.base = base;
    this.latest = base;
    this.since = now;
    this.trial = new StageTrial(0, 0, new TrialEvidence(), now);
    inForce.addAll(Collections.nCopies(settings.stages().size(), base));
  }

  /** A set's first revision is in force at once. */
  public static Rollout first(RolloutSettings settings, Revision revision, Instant now) {
    return new Rollout(settings, revision, now);
  }

  public RolloutSettings settings() {
    return settings;
  }

  public Revision base() {
    return base;
  }

  public List<Revision> inForce() {
    return List.copyOf(inForce);
  }

  public Revision latest() {
    return latest;
  }

  public RolloutPhase phase() {
    return phase;
  }

  public StageTrial trial() {
    return trial;
  }

  /** Those whose files replicas may need. */
  public Set<Revision> revisionsInUse() {
    Set<Revision> used = new HashSet<>(inForce);
    used.add(base);
    used.add(latest);
    return used;
  }

  public boolean hasLiveReplica(Instant now) {
    return participants.live().stream()
        .anyMatch(each -> each.reported().plus(Participants.SILENCE).isAfter(now));
  }

  /** Whether this replica is the one of its shard that audits. */
  public boolean isAuditor(String replica, String shard) {
    return participants.byId.entrySet().stream()
        .filter(each -> !each.getValue().gone() && each.getValue().shard().equals(shard))
        .findFirst()
        .filter(each -> each.getKey().equals(replica))
        .isPresent();
  }

  public String cause() {
    return cause;
  }

  /**
   * Whether this copy has steps that the database has lost, since it was restored from a backup, or
   * was emptied and then begun again by a new replica.
   *
   * @param current this copy was read by a replica that is still running
   */
  public boolean isAheadOf(Rollout stored, boolean current) {
    boolean restored =
        since.toEpochMilli() > stored.since.toEpochMilli()
            && (latest.hasSameFiles(stored.latest) || superseded.contains(stored.latest.digest()));
    return trial.number != 0 && (restored || (current && stored.trial.number == 0));
  }

  /** For a set that was renamed. A running trial starts again, as its evidence has the old name. */
  public void takeOver(Instant now) {
    participants.byId.clear();
    if (phase.hasTrial()) {
      startNextStage(now);
    }
  }

  /** The steps since the last call. */
  public List<RolloutStep> takeSteps() {
    List<RolloutStep> taken = List.copyOf(steps);
    steps.clear();
    return taken;
  }

  /** Takes what a replica says, and goes on as far as the evidence allows. */
  public void report(ReplicaReport report, Instant now) {
    if (participants.update(report, now)
        && report.progress().trial() == trial.number
        && trial.number != 0) {
      trial.add(report);
    }
    if (participants.expire(report.connected(), now)) {
      // What it saw after its last report is lost, so that time must not count.
      trial.countedUntil = now;
    }
    followSettings(report.files(), now);
    followRevision(report.files(), now);
    if (phase.hasTrial()) {
      judge(now);
    }
  }

  /** For a replica that stops after its last report. */
  public void leave(String replica, Instant now) {
    participants.leave(replica);
    trial.countedUntil = now;
  }

  private void followSettings(ReplicaReport.Files files, Instant now) {
    RolloutSettings wanted = files.settings();
    RolloutSettings previous = files.previousSettings();
    boolean edited = previous != null && previous.stages().equals(settings.stages());
    String digest = Participant.digestOf(wanted);
    if (wanted.stages().equals(settings.stages())
        || !(edited
            || participants.live().stream().allMatch(each -> each.settings().equals(digest)))) {
      return;
    }
    // A stage whose clusters may have changed has not tried anything.
    int common = wanted.stagesInCommon(settings);
    inForce.subList(common, inForce.size()).clear();
    inForce.addAll(Collections.nCopies(wanted.stages().size() - common, base));
    passed.keySet().removeIf(stage -> stage >= common);
    settings = wanted;
    step(RolloutStep.Type.STAGES_CHANGED, 0, "the configuration has other stages");
    if (trial.stage >= common) {
      if (phase.hasTrial()) {
        startNextStage(now);
      } else {
        // A halt stands, with its evidence.
        trial =
            new StageTrial(trial.number, Math.min(common, inForce.size() - 1), trial.evidence, now);
      }
    }
  }

  private void followRevision(ReplicaReport.Files files, Instant now) {
    Revision offered = files.revision();
    if (offered == null) {
      return;
    }
    if (offered.hasSameFiles(latest)) {
      if (files.seen() > latestSeen) {
        latestSeen = files.seen();
        rename(offered);
      }
    } else if (isNewer(offered, files)) {
      latestSeen = files.seen();
      begin(offered, now);
    }
  }

  /**
   * Replicas see a change at different moments, and a folder has no history. So a revision is the
   * newer one if its replica saw it replace the latest, or if no replica has any other.
   */
  private boolean isNewer(Revision offered, ReplicaReport.Files files) {
    if (files.seen() > 0 && latestSeen > 0 && files.seen() != latestSeen) {
      return files.seen() > latestSeen || files.previous().equals(latest.digest());
    }
    return files.previous().equals(latest.digest())
        || (!files.previous().isEmpty() && !superseded.contains(offered.digest()))
        || isUnanimous(offered);
  }

  private boolean isUnanimous(Revision offered) {
    return participants.live().stream().allMatch(each -> each.digest().equals(offered.digest()));
  }

  /** A commit that changes no file of the set needs no trial. */
  private void rename(Revision revision) {
    UnaryOperator<Revision> renamed = each -> each.hasSameFiles(revision) ? revision : each;
    inForce.replaceAll(renamed);
    base = renamed.apply(base);
    latest = revision;
  }

  private void begin(Revision revision, Instant now) {
    if (phase.isOpen()) {
      step(RolloutStep.Type.REPLACED, trial.stage + 1, "replaced by " + revision.name());
    }
    superseded.remove(revision.digest());
    superseded.add(latest.digest());
    if (superseded.size() > REMEMBERED_REVISIONS) {
      superseded.remove(0);
    }
    rename(revision);
    passed.clear();
    if (revision.hasSameFiles(base)) {
      Collections.fill(inForce, base);
      enter(RolloutPhase.COMPLETE, "", now);
      trial = new StageTrial(trial.number + 1, 0, new TrialEvidence(), now);
      step(RolloutStep.Type.REVERTED, 0, "the files are again those of the last complete rollout");
    } else {
      startNextStage(now);
    }
  }

  private void startNextStage(Instant now) {
    int next =
        IntStream.range(0, inForce.size())
            .filter(stage -> !inForce.get(stage).hasSameFiles(latest) && !passed.containsKey(stage))
            .findFirst()
            // The stages that are left after a change of the settings may all have been skipped.
            .orElse(isUntried() ? inForce.size() - 1 : -1);
    if (next < 0) {
      base = latest;
      Collections.fill(inForce, latest);
      enter(RolloutPhase.COMPLETE, "", now);
      step(RolloutStep.Type.COMPLETED, 0, "in force in every cluster");
      return;
    }
    // The time keeps the numbers apart even if the database is replaced.
    trial =
        new StageTrial(
            Math.max(trial.number + 1, now.toEpochMilli()), next, new TrialEvidence(), now);
    enter(RolloutPhase.TRIAL, "the trial is starting", now);
    step(RolloutStep.Type.TRIAL_STARTED, next + 1, "beside " + inForce.get(next).name());
  }

  private boolean isUntried() {
    return inForce.stream().noneMatch(latest::hasSameFiles);
  }

  private void judge(Instant now) {
    RolloutSettings.Stage limits = settings.stages().get(trial.stage);
    String failure = trial.failure(limits);
    if (!failure.isEmpty()) {
      enter(RolloutPhase.HALTED, failure, now);
      step(RolloutStep.Type.HALTED, trial.stage + 1, failure);
      return;
    }
    List<Participant> serving = participants.serving(trial.stage);
    String obstacle = obstacle(serving);
    if (!obstacle.isEmpty()) {
      trial.countedUntil = now;
      cause = phase == RolloutPhase.TRIAL ? obstacle : cause;
    } else if (serving.isEmpty()) {
      passEmptyStage(limits, now);
    } else {
      trial.count(serving);
      String lack = trial.lack(limits, serving);
      if (!lack.isEmpty()) {
        cause = phase == RolloutPhase.TRIAL ? lack : cause;
      } else if (limits.approval()) {
        awaitApproval("the trial has passed, and the stage needs a person's approval", now);
      } else {
        promote(RolloutStep.Type.PROMOTED, trial.summary(), now);
      }
    }
  }

  /** Empty if every replica that has clusters of the stage is trying the revision there. */
  private String obstacle(List<Participant> serving) {
    for (Participant each : serving.isEmpty() ? participants.live() : serving) {
      if (each.trial() != trial.number) {
        return "a replica has not started the trial";
      }
      if (!each.obstacle().isEmpty()) {
        return each.obstacle();
      }
    }
    return participants.lacksShard(trial.stage)
        ? "a shard with clusters of this stage has no running replica"
        : "";
  }

  private void passEmptyStage(RolloutSettings.Stage limits, Instant now) {
    if (trial.stage == inForce.size() - 1 && isUntried()) {
      awaitApproval("no stage has a cluster, so the revision cannot be tried", now);
    } else if (limits.approval()) {
      awaitApproval("the stage has no cluster, and needs a person's approval", now);
    } else {
      promote(RolloutStep.Type.SKIPPED, "the stage has no cluster", now);
    }
  }

  private void awaitApproval(String why, Instant now) {
    if (phase != RolloutPhase.AWAITING_APPROVAL) {
      enter(RolloutPhase.AWAITING_APPROVAL, why, now);
      step(RolloutStep.Type.AWAITING_APPROVAL, trial.stage + 1, why);
    }
  }

  private void promote(RolloutStep.Type type, String detail, Instant now) {
    // A cluster may yet join a skipped stage, which so gets the revision only with a later one.
    if (type != RolloutStep.Type.SKIPPED) {
      Collections.fill(inForce.subList(0, trial.stage + 1), latest);
    }
    passed.put(trial.stage, detail);
    step(type, trial.stage + 1, detail);
    startNextStage(now);
  }

  /**
   * Puts the revision in force in its present stage, whatever the trial showed. After an abort, it
   * tries the revision again. False if there is nothing to promote.
   */
  public boolean promoteBy(String person, Instant now) {
    if (phase == RolloutPhase.COMPLETE) {
      return false;
    }
    if (phase == RolloutPhase.ABORTED) {
      startNextStage(now);
    } else {
      promote(RolloutStep.Type.PROMOTED, "by " + person + "; " + trial.summary(), now);
    }
    return true;
  }

  /** Puts every stage back on the last complete rollout. False if there is nothing to abort. */
  public boolean abortBy(String person, Instant now) {
    if (!phase.isOpen()) {
      return false;
    }
    Collections.fill(inForce, base);
    passed.clear();
    enter(RolloutPhase.ABORTED, "aborted by " + person, now);
    step(RolloutStep.Type.ABORTED, 0, "by " + person + "; every stage is back on " + base.name());
    return true;
  }

  private void enter(RolloutPhase next, String why, Instant now) {
    phase = next;
    cause = why;
    since = Comparators.max(since, now);
  }

  private void step(RolloutStep.Type type, int stage, String detail) {
    steps.add(new RolloutStep(type, latest.name(), stage, detail));
  }
}
