package dev.fleetgate.gateway.rollout;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.fleetgate.gateway.decisions.trial.TrialCount;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import dev.fleetgate.gateway.decisions.trial.TrialRunner;
import dev.fleetgate.gateway.decisions.trial.TrialTally;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.policyset.PolicyChange;
import dev.fleetgate.gateway.policyset.StagedSet;
import dev.fleetgate.gateway.policyset.TrialPolicies;
import dev.fleetgate.gateway.rollout.state.ReplicaReport;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** This replica's part in one trial. For one thread. */
final class TrialProgress {
  private final String set;
  private final StagedSet.Candidate candidate;
  private final TrialSupport support;
  private final Set<PolicyChange> announced = Sets.newIdentityHashSet();
  private final Map<String, FutureTask<TrialEvidence>> audits = new HashMap<>();
  private boolean audited;
  private long cleanSince = System.nanoTime();

  TrialProgress(String set, StagedSet.Candidate candidate, TrialSupport support) {
    this.set = set;
    this.candidate = candidate;
    this.support = support;
  }

  long number() {
    return candidate.trial();
  }

  /**
   * What has happened since the last call.
   *
   * @param clusters this replica's, in the trial's stage
   * @param problem why it cannot try the revision, or empty
   */
  ReplicaReport.Progress take(
      List<ClusterContext> clusters, String problem, boolean isAuditor, boolean elsewhere) {
    TrialTally.Taken taken = support.runner().tally(set, number()).take();
    TrialEvidence evidence = taken.evidence();
    String obstacle = problem.isEmpty() ? obstacleIn(clusters) : problem;
    if (obstacle.isEmpty()) {
      announce(clusters, evidence);
      if (isAuditor && !audited) {
        audit(clusters, evidence);
      }
    }
    if (obstacle.isEmpty() && evidence.count(TrialCount.DROPPED) > 0) {
      obstacle = "a replica could not compare every request, so this time does not count";
    } else if (obstacle.isEmpty() && evidence.count(TrialCount.UNDETERMINED) > 0) {
      obstacle = "facts were unavailable for some requests, so this time does not count";
    }
    long now = System.nanoTime();
    if (!obstacle.isEmpty()) {
      cleanSince = now;
    }
    return new ReplicaReport.Progress(
        number(),
        obstacle,
        Duration.ofNanos(now - cleanSince),
        taken.lag(),
        evidence,
        audited,
        elsewhere);
  }

  private String obstacleIn(List<ClusterContext> clusters) {
    for (ClusterContext cluster : clusters) {
      if (trialIn(cluster).isEmpty()) {
        return "the trial has yet to start in cluster \"" + cluster.name() + "\"";
      }
    }
    // A large fleet always has a cluster that is away, which must not stop the others' changes.
    List<ClusterContext> unregistered =
        clusters.stream().filter(support.isRegistered().negate()).toList();
    return 2 * unregistered.size() > clusters.size()
        ? "most of the stage's registrations are not in step, such as that of cluster \""
            + unregistered.get(0).name()
            + "\""
        : "";
  }

  private Optional<TrialPolicies> trialIn(ClusterContext cluster) {
    return cluster.policies().trials().stream()
        .filter(each -> each.set().equals(set) && each.trial() == number())
        .findFirst();
  }

  /** Names the changed policies, so that those which no request matches can be told. */
  private void announce(List<ClusterContext> clusters, TrialEvidence evidence) {
    Set<PolicyChange> present = Sets.newIdentityHashSet();
    clusters.forEach(cluster -> present.add(trialIn(cluster).orElseThrow().change()));
    announced.retainAll(present);
    present.stream()
        .filter(announced::add)
        .flatMap(TrialRunner::changedPolicies)
        .forEach(name -> evidence.addPolicy(name, false, 0, 0));
  }

  /** The findings are given all at once, as another replica starts anew if this one goes. */
  private void audit(List<ClusterContext> clusters, TrialEvidence evidence) {
    for (ClusterContext cluster : clusters) {
      audits.computeIfAbsent(cluster.name(), name -> start(cluster));
    }
    if (audits.values().stream().allMatch(FutureTask::isDone)) {
      audits.values().forEach(audit -> evidence.addAll(resultOf(audit)));
      audits.clear();
      audited = true;
    }
  }

  private FutureTask<TrialEvidence> start(ClusterContext cluster) {
    FutureTask<TrialEvidence> task =
        new FutureTask<>(
            () -> TrialAudit.run(cluster, trialIn(cluster).orElseThrow(), support.limiter()));
    support.audits().execute(task);
    return task;
  }

  private static TrialEvidence resultOf(FutureTask<TrialEvidence> audit) {
    try {
      return requireNonNull(com.google.common.util.concurrent.Futures.getDone(audit));
    } catch (ExecutionException | CancellationException failed) {
      TrialEvidence none = new TrialEvidence();
      none.add(TrialCount.INCOMPLETE_AUDITS, 1);
      return none;
    }
  }

  void stop() {
    audits.values().forEach(audit -> audit.cancel(true));
  }
}
