package dev.fleetgate.gateway.rollout.state;

import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.config.RolloutSettings;
import dev.fleetgate.gateway.decisions.trial.TrialCount;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import dev.fleetgate.policies.model.value.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The trial of a revision in one stage: its evidence, and the time that counts. */
public final class StageTrial {
  /** No report vouches for more, so a clock that jumps cannot end a trial. */
  private static final Duration MAX_STEP = Duration.ofSeconds(15);

  final long number;
  final int stage;
  final TrialEvidence evidence;
  final Set<String> auditedShards = new TreeSet<>();
  Duration observed = Duration.ZERO;
  Instant countedUntil;

  StageTrial(long number, int stage, TrialEvidence evidence, Instant start) {
    this.number = number;
    this.stage = stage;
    this.evidence = evidence;
    this.countedUntil = start;
  }

  public long number() {
    return number;
  }

  /** Counted from 0. */
  public int stage() {
    return stage;
  }

  public TrialEvidence evidence() {
    return evidence;
  }

  public boolean isAudited(String shard) {
    return auditedShards.contains(shard);
  }

  void add(ReplicaReport report) {
    evidence.addAll(report.progress().evidence());
    if (report.progress().audited()) {
      auditedShards.add(report.shard());
    }
  }

  /** Counts the time for which all of these replicas vouch. */
  void count(List<Participant> serving) {
    Instant from = countedUntil;
    Instant until = Instant.MAX;
    for (Participant each : serving) {
      from = Comparators.max(from, each.cleanFrom());
      until = Comparators.min(until, each.cleanUntil());
    }
    if (until.isAfter(from)) {
      observed = observed.plus(Comparators.min(Duration.between(from, until), MAX_STEP));
      countedUntil = until;
    }
  }

  /** Empty unless the evidence is beyond a threshold. */
  String failure(RolloutSettings.Stage limits) {
    long denials = evidence.count(TrialCount.NEW_DENIALS);
    long errors = evidence.count(TrialCount.ERRORS);
    long mutations = evidence.count(TrialCount.CHANGED_MUTATIONS);
    if (errors > 0) {
      return "a changed policy failed on " + requests(errors);
    }
    if (denials > limits.maxNewDenials()) {
      return "it would have denied " + requests(denials) + " that the revision in force allowed";
    }
    return mutations > limits.maxChangedMutations()
        ? "it would have mutated " + requests(mutations) + " differently"
        : "";
  }

  /** Empty if the trial has seen enough. */
  String lack(RolloutSettings.Stage limits, List<Participant> serving) {
    List<String> undetermined = evidence.undeterminedPolicies();
    if (!undetermined.isEmpty()) {
      return "policy "
          + undetermined.get(0)
          + " could not judge most of its requests, for want of facts or time";
    }
    if (observed.compareTo(limits.trial()) < 0) {
      return "the trial's time has not passed";
    }
    // A revision that changes no policy has nothing to compare.
    if (evidence.hasChangedPolicies()
        && evidence.count(TrialCount.REQUESTS) < limits.minRequests()) {
      return "it has seen "
          + evidence.count(TrialCount.REQUESTS)
          + " of at least "
          + requests(limits.minRequests());
    }
    return serving.stream().allMatch(each -> isAudited(each.shard()))
        ? ""
        : "the audit of the stage's clusters has not ended";
  }

  String summary() {
    List<String> unseen = evidence.unseenPolicies();
    return "compared %s in %d s, with %d newly denied and %d mutated differently; stored objects newly flagged: %d"
            .formatted(
                requests(evidence.count(TrialCount.REQUESTS)),
                observed.toSeconds(),
                evidence.count(TrialCount.NEW_DENIALS),
                evidence.count(TrialCount.CHANGED_MUTATIONS),
                evidence.count(TrialCount.NEWLY_FLAGGED))
        + (unseen.isEmpty()
            ? ""
            : "; saw no request for " + Texts.cut(String.join(", ", unseen), 1024));
  }

  private static String requests(long count) {
    return count + (count == 1 ? " request" : " requests");
  }
}
