package dev.fleetgate.gateway.rollout.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.config.RolloutSettings;
import dev.fleetgate.gateway.decisions.trial.TrialCount;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import dev.fleetgate.gateway.testing.TestClock;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.EnumNames;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RolloutTest {
  private static final String TWO_STAGES =
      "[{clusterSelector: {matchLabels: {env: staging}}, trial: 10s}, {trial: 20s}]";

  private final TestClock clock = new TestClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final List<String> steps = new ArrayList<>();
  private Rollout rollout;
  private Member one;

  /** A replica that behaves as a gateway's does, unless a test changes it. */
  private final class Member {
    final String id;
    String shard = "";
    String digest = "a";
    String previous = "";
    long seen;
    RolloutSettings settings = rollout.settings();
    List<Integer> clusters = List.of(1, 1);
    String obstacle = "";
    boolean audited = true;
    boolean elsewhere;
    TrialEvidence evidence = new TrialEvidence();
    Instant connected = clock.instant();
    Instant cleanSince = clock.instant();
    Duration lag = Duration.ZERO;
    long trial;
    long number;

    Member(String id) {
      this.id = id;
    }

    void sees(String next) {
      previous = digest;
      digest = next;
      report();
    }

    void finds(TrialCount type, int count) {
      evidence.add(type, count);
      report();
    }

    void report() {
      Instant now = clock.instant();
      if (trial != rollout.trial().number() || !obstacle.isEmpty()) {
        cleanSince = now;
      }
      trial = rollout.trial().number();
      rollout.report(
          new ReplicaReport(
              id,
              shard,
              ++number,
              Duration.between(connected, now),
              new ReplicaReport.Files(new Revision(digest, ""), previous, seen, settings, null),
              clusters,
              new ReplicaReport.Progress(
                  trial,
                  obstacle,
                  Duration.between(cleanSince, now),
                  lag,
                  evidence,
                  audited,
                  elsewhere)),
          now);
      previous = "";
      evidence = new TrialEvidence();
      rollout
          .takeSteps()
          .forEach(
              step -> steps.add(EnumNames.of(step.type()) + " " + step.revision() + step.stage()));
      // Every report goes through the database.
      rollout = RolloutJson.read(RolloutJson.write(rollout));
    }
  }

  private static RolloutSettings stages(String yaml) {
    Problems problems = new Problems();
    RolloutSettings settings =
        RolloutSettings.read(
            Documents.read(new SourceFile("r.yaml", ("stages: " + yaml).getBytes(UTF_8)), problems)
                .get(0));
    assertThat(problems.errors()).isEmpty();
    return settings;
  }

  private void start(String yaml) {
    rollout = Rollout.first(stages(yaml), new Revision("a", ""), clock.instant());
    one = new Member("one");
    one.report();
  }

  @BeforeEach
  void startWithTwoStages() {
    start(TWO_STAGES);
  }

  private void pass(int seconds, Member... members) {
    for (int i = 0; i < seconds; i++) {
      clock.pass(Duration.ofSeconds(1));
      Stream.of(members).forEach(Member::report);
    }
  }

  /** The phase, and each stage's revision. */
  private String state() {
    return EnumNames.of(rollout.phase())
        + " "
        + rollout.inForce().stream().map(Revision::digest).collect(Collectors.joining());
  }

  @Test
  void aHarmlessRevisionPassesEachStageAfterItsTime() {
    one.sees("b");
    pass(10, one);
    assertThat(state()).isEqualTo("trial aa");
    pass(21, one);
    assertThat(state()).isEqualTo("trial ba");
    assertThat(rollout.base().digest()).isEqualTo("a");
    pass(1, one);
    assertThat(state()).isEqualTo("complete bb");
    assertThat(rollout.base().digest()).isEqualTo("b");
    assertThat(steps)
        .containsExactly(
            "trial_started b1", "promoted b1", "trial_started b2", "promoted b2", "completed b0");
  }

  @Test
  void replicasCountTogetherAndARepeatedReportCountsOnce() {
    start("[{trial: 10s, maxNewDenials: 3}]");
    Member two = new Member("two");
    one.sees("b");
    one.finds(TrialCount.NEW_DENIALS, 2);
    one.number--;
    one.finds(TrialCount.NEW_DENIALS, 2);
    two.finds(TrialCount.NEW_DENIALS, 1);
    assertThat(state()).isEqualTo("trial a");
    two.finds(TrialCount.NEW_DENIALS, 1);
    pass(30, one, two);
    assertThat(state()).isEqualTo("halted a");
    assertThat(rollout.cause()).contains("denied 4 requests");
  }

  @Test
  void changedMutationsHaltOnlyBeyondAThresholdButAnErrorAlwaysDoes() {
    one.sees("b");
    one.finds(TrialCount.CHANGED_MUTATIONS, 1000);
    assertThat(state()).isEqualTo("trial aa");
    one.finds(TrialCount.ERRORS, 1);
    assertThat(state()).isEqualTo("halted aa");
    start("[{trial: 10s, maxChangedMutations: 0}]");
    one.sees("b");
    one.finds(TrialCount.CHANGED_MUTATIONS, 1);
    assertThat(state()).isEqualTo("halted a");
  }

  @Test
  void aNewerRevisionIsTriedBesideWhatEachStageHasAndAnAbortPutsAllBack() {
    one.sees("b");
    pass(12, one);
    one.finds(TrialCount.NEW_DENIALS, 1);
    assertThat(state()).isEqualTo("halted ba");
    one.sees("c");
    assertThat(state()).isEqualTo("trial ba");
    assertThat(rollout.trial().stage()).isZero();
    assertThat(rollout.trial().evidence().count(TrialCount.NEW_DENIALS)).isZero();
    assertThat(rollout.abortBy("ana", clock.instant())).isTrue();
    Member restarted = new Member("restarted");
    restarted.digest = "c";
    pass(60, restarted);
    assertThat(state()).isEqualTo("aborted aa");
    assertThat(rollout.promoteBy("ana", clock.instant())).isTrue();
    assertThat(state()).isEqualTo("trial aa");
  }

  @Test
  void aRevertNeedsNoTrialWhereItsRevisionHasPassed() {
    one.sees("b");
    pass(12, one);
    one.sees("c");
    one.sees("b");
    assertThat(state()).isEqualTo("trial ba");
    assertThat(rollout.trial().stage()).isEqualTo(1);
    one.sees("a");
    assertThat(state()).isEqualTo("complete aa");
    assertThat(rollout.abortBy("ana", clock.instant())).isFalse();
    assertThat(rollout.promoteBy("ana", clock.instant())).isFalse();
  }

  @Test
  void aReplicaWithOlderFilesRollsNothingBack() {
    Member late = new Member("late");
    late.report();
    one.sees("b");
    one.sees("c");
    late.sees("b");
    Member ancient = new Member("ancient");
    ancient.digest = "f";
    pass(60, one, late, ancient);
    assertThat(state()).isEqualTo("complete cc");
    assertThat(steps)
        .filteredOn(step -> step.startsWith("trial_started"))
        .containsExactly("trial_started b1", "trial_started c1", "trial_started c2");

    // After an outage of the database, the first to come back is not the only one.
    clock.pass(Duration.ofMinutes(5));
    late.connected = clock.instant();
    pass(5, late);
    assertThat(state()).isEqualTo("complete cc");
  }

  @Test
  void aRevisionThatOnlyNewReplicasHaveIsTakenOnceTheOldOnesAreGone() {
    Member next = new Member("next");
    next.digest = "b";
    pass(20, one, next);
    assertThat(state()).isEqualTo("complete aa");
    rollout.leave("one", clock.instant());
    next.report();
    assertThat(state()).isEqualTo("trial aa");
  }

  @Test
  void anOlderAnswerOfGitNeverWinsEvenAlone() {
    one.seen = 200;
    one.sees("b");
    rollout.leave("one", clock.instant());
    Member stale = new Member("stale");
    stale.seen = 100;
    pass(5, stale);
    assertThat(rollout.latest().digest()).isEqualTo("b");
    stale.seen = 300;
    stale.report();
    assertThat(state()).isEqualTo("complete aa");
  }

  @Test
  void timeForWhichAReplicaCannotVouchDoesNotCount() {
    Member two = new Member("two");
    one.sees("b");
    two.report();
    pass(4, one, two);
    Duration beforeTheKill = rollout.trial().observed;
    pass(11, one);
    assertThat(rollout.trial().observed).isEqualTo(beforeTheKill);

    one.obstacle = "dropped";
    pass(30, one);
    assertThat(rollout.trial().observed).isEqualTo(beforeTheKill);
    assertThat(rollout.cause()).isEqualTo("dropped");

    // No replica runs for an hour.
    clock.pass(Duration.ofHours(1));
    Member next = new Member("next");
    next.digest = "b";
    pass(12, next);
    assertThat(state()).isEqualTo("trial aa");
    pass(8, next);
    assertThat(state()).isEqualTo("trial ba");
  }

  @Test
  void requestsThatWaitToBeComparedHoldUpThePromotion() {
    one.sees("b");
    one.lag = Duration.ofSeconds(5);
    pass(14, one);
    assertThat(state()).isEqualTo("trial aa");
    pass(2, one);
    assertThat(state()).isEqualTo("trial ba");
  }

  @Test
  void aStageWaitsForRequestsFactsItsAuditAndAPerson() {
    start("[{trial: 1s, minRequests: 5, approval: true}]");
    one.audited = false;
    one.sees("b");
    one.evidence.addPolicy("all:p", false, 0, 1);
    pass(5, one);
    assertThat(rollout.cause()).contains("all:p could not judge");
    one.evidence.addPolicy("all:p", true, 4, 0);
    one.evidence.addPolicy("all:idle", false, 0, 0);
    one.finds(TrialCount.REQUESTS, 4);
    assertThat(rollout.cause()).contains("4 of at least 5");
    one.finds(TrialCount.REQUESTS, 1);
    assertThat(rollout.cause()).contains("audit");
    one.audited = true;
    pass(30, one);
    assertThat(state()).isEqualTo("awaiting_approval a");
    rollout.promoteBy("ana", clock.instant());
    assertThat(state()).isEqualTo("complete b");
    assertThat(rollout.takeSteps().get(0).detail())
        .startsWith("by ana")
        .endsWith("saw no request for all:idle");
  }

  @Test
  void anEmptyStageIsSkippedUnlessNoStageHasACluster() {
    one.clusters = List.of(0, 1);
    one.sees("b");
    pass(1, one);
    assertThat(steps).contains("skipped b1");
    one.clusters = List.of(0, 0);
    pass(60, one);
    assertThat(state()).isEqualTo("awaiting_approval aa");
  }

  @Test
  void aClusterThatJoinsASkippedStageGetsNoUntriedRevision() {
    one.clusters = List.of(0, 1);
    one.sees("b");
    pass(2, one);
    one.finds(TrialCount.NEW_DENIALS, 1);
    assertThat(state()).isEqualTo("halted aa");

    one.sees("c");
    pass(2, one);
    one.clusters = List.of(1, 0);
    pass(5, one);
    assertThat(state()).isEqualTo("awaiting_approval aa");

    one.clusters = List.of(0, 1);
    one.sees("d");
    pass(25, one);
    assertThat(state()).isEqualTo("complete dd");
  }

  @Test
  void removingTheOnlyStageWithClustersCompletesNothing() {
    one.clusters = List.of(0, 1);
    one.sees("b");
    pass(2, one);
    one.settings = stages(TWO_STAGES.replace(", {trial: 20s}", ""));
    one.clusters = List.of(0);
    pass(5, one);
    assertThat(state()).isEqualTo("awaiting_approval a");
  }

  @Test
  void aCopyIsAheadOfABackupAndOfANewBeginningButNotOfLaterSteps() {
    one.sees("b");
    pass(12, one);
    Rollout backup = RolloutJson.read(RolloutJson.write(rollout));
    clock.pass(Duration.ofSeconds(1));
    rollout.abortBy("ana", clock.instant());
    assertThat(rollout.isAheadOf(backup, false)).isTrue();
    assertThat(backup.isAheadOf(rollout, true)).isFalse();
    assertThat(rollout.isAheadOf(rollout, true)).isFalse();

    clock.pass(Duration.ofSeconds(1));
    Rollout anew = Rollout.first(rollout.settings(), rollout.latest(), clock.instant());
    assertThat(rollout.isAheadOf(anew, true)).isTrue();
    assertThat(rollout.isAheadOf(anew, false)).as("an old state folder").isFalse();
    assertThat(anew.isAheadOf(rollout, true)).isFalse();
  }

  @Test
  void aShardThatIsDownDoesNotMakeItsStageEmpty() {
    Member staging = new Member("staging");
    staging.shard = "env=staging";
    staging.clusters = List.of(1, 0);
    one.clusters = List.of(0, 1);
    one.elsewhere = true;
    one.sees("b");
    pass(5, one);
    assertThat(rollout.cause()).contains("no running replica");
    one.elsewhere = false;
    staging.report();
    pass(120, one);
    assertThat(state()).isEqualTo("trial aa");
    assertThat(rollout.cause()).contains("no running replica");
  }

  @Test
  void stagesWhoseClustersMayHaveChangedAreTriedAgain() {
    one.sees("b");
    pass(15, one);
    long trial = rollout.trial().number();
    one.settings = stages(TWO_STAGES.replace("20s", "1h"));
    one.report();
    assertThat(state()).isEqualTo("trial ba");
    assertThat(rollout.trial().number()).isEqualTo(trial);
    one.settings = stages(TWO_STAGES.replace("staging", "canary"));
    one.report();
    assertThat(state()).isEqualTo("trial aa");
    one.finds(TrialCount.ERRORS, 1);
    one.settings = stages("[{trial: 1s}]");
    pass(10, one);
    assertThat(state()).isEqualTo("halted a");
  }
}
